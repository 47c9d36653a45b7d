"""From a map of text kernels to outlines.

Liao et al., TPAMI 2022, section 3.6: binarise, take connected regions, and dilate each.
"""

from dataclasses import dataclass

import cv2
import numpy as np
import shapely

from .dilation import as_outline, dilate, is_dilation, offset_edges, untangle
from .instances import Instances
from .labels import LabelSettings
from .offsets import adaptive_offsets
from .polygons import as_points, as_shapes, overlapping_pairs
from .regions import Regions, find_regions

# How far a simpler shape may lie from a kernel, as a share of its dilation.
_TOLERANCE = 0.08
# Simplifying by this many pixels removes the steps that overstate a slanted edge's length.
_STEP_TOLERANCE = 0.8
# A hull with a shorter perimeter, in pixels, holds a speck and not a curved word.
_MIN_BENT_LENGTH = 64
# The rectangle of a curved kernel is loose inside the bend but tight outside it.
_MAX_QUAD_SLACK = 0.2
# Two outlines are the same text if they share this much of the larger.
_REPEAT_SHARE = 0.6


@dataclass(frozen=True)
class Decoder:
    """The fields are `DBPlusPostprocessor`'s arguments."""

    quads: bool = False
    mask_thr: float = 0.3
    min_text_score: float = 0.3
    min_text_width: float = 5
    unclip_ratio: float | None = None
    epsilon_ratio: float | None = None
    shrink_ratio: float = LabelSettings.shrink_ratio

    def __call__(
        self,
        prob: np.ndarray,
        kernels: np.ndarray | None = None,
        top: int = 0,
        height: int | None = None,
    ) -> Instances:
        """The regions of `kernels`, or else of `prob`, each scored by its mean of `prob`.

        The maps are (maps, H, W), and may be the band from row `top` of an image of that `height`.
        """
        size = (prob.shape[2], height or prob.shape[1])
        found = []
        for index, scoring in enumerate(prob):
            values = scoring if kernels is None else kernels[index]
            regions = find_regions(values, self.mask_thr, scoring, self.min_text_score, top)
            outlines, scores = self._outline(regions, size)
            found.append(
                Instances(outlines, scores.astype(np.float32), np.full(len(scores), index))
            )
        return _without_repeats(Instances.join(found)) if len(found) > 1 else found[0]

    def _outline(
        self, regions: Regions, size: tuple[int, int]
    ) -> tuple[list[np.ndarray], np.ndarray]:
        if not regions.contours:
            return [], regions.scores
        shapes = [cv2.convexHull(contour) for contour in regions.contours]
        areas = regions.areas.copy()
        lengths = np.array([cv2.arcLength(hull, True) for hull in shapes])
        # How far a hull lies outside its kernel on average.
        slack = (np.array([cv2.contourArea(hull) for hull in shapes]) - areas) / lengths
        rough = self._distances(regions, areas, lengths)
        tolerances = np.maximum(_TOLERANCE * rough, _STEP_TOLERANCE)
        is_bent = (slack > tolerances) & (lengths > _MIN_BENT_LENGTH)
        is_bent |= np.array([bool(holes) for holes in regions.holes])
        bent = np.flatnonzero(is_bent).tolist()
        for index in bent:
            shapes[index] = self._simplify(regions.contours[index], tolerances[index])[::-1]
            holes = regions.holes[index] = [
                self._simplify(hole, tolerances[index]) for hole in regions.holes[index]
            ]
            lengths[index] = sum(cv2.arcLength(ring, True) for ring in (shapes[index], *holes))
            areas[index] = max(1, areas[index] - sum(map(cv2.contourArea, holes)))
            slack[index] = 0
        distances = self._distances(regions, areas, lengths)
        if self.quads:
            return self._quads(regions, distances, size)
        distances = np.maximum(distances - slack, 0.5)
        return _outlines(regions, shapes, distances, bent, size), regions.scores

    def _distances(self, regions: Regions, areas: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """How far each outline lies from its contour, whose area and length are given."""
        if self.unclip_ratio is not None:
            return self.unclip_ratio * areas / lengths
        sharpness = (regions.means - self.mask_thr) / (regions.peaks - self.mask_thr)
        # A region's edge lies half a pixel outside its contour.
        return adaptive_offsets(regions.pixels, lengths + 4, sharpness, self.shrink_ratio) + 0.5

    def _simplify(self, contour: np.ndarray, tolerance: float) -> np.ndarray:
        if self.epsilon_ratio is not None:
            tolerance = self.epsilon_ratio * cv2.arcLength(contour, True)
        simple = cv2.approxPolyDP(contour, tolerance, True)
        # A long, thin region must not collapse or turn over.
        area = cv2.contourArea(contour, oriented=True)
        return simple if cv2.contourArea(simple, oriented=True) / area > 0.5 else contour

    def _quads(
        self, regions: Regions, distances: np.ndarray, size: tuple[int, ...]
    ) -> tuple[list[np.ndarray], np.ndarray]:
        x, y, width, height, angle = np.array(
            [
                (*centre, *sides, angle)
                for centre, sides, angle in map(cv2.minAreaRect, regions.contours)
            ]
        ).T
        if self.unclip_ratio is None:
            # Like a hull, the rectangle already lies outside its kernel.
            slack = (width * height - regions.areas) / (2 * (width + height))
            distances = np.maximum(distances - np.minimum(slack, _MAX_QUAD_SLACK * distances), 0.5)
        width, height = width + 2 * distances, height + 2 * distances
        corners = np.outer(width, [-1, 1, 1, -1]) + 1j * np.outer(height, [-1, -1, 1, 1])
        corners = corners * np.exp(1j * np.radians(angle))[:, None] / 2
        # From the top left, as recognisers expect.
        first = (corners.real + corners.imag).argmin(axis=1)
        corners = np.take_along_axis(corners, (first[:, None] + np.arange(4)) % 4, axis=1)
        corners += (x + 0.5 + 1j * (y + 0.5))[:, None]
        quads = corners.view(np.float64).reshape(-1, 4, 2).clip(0, size).astype(np.float32)
        kept = np.minimum(width, height) >= self.min_text_width
        return list(quads[kept]), regions.scores[kept]


def _without_repeats(found: Instances) -> Instances:
    """Text of a doubtful class or level shows on two maps; the higher-scoring one keeps it."""
    shapes = as_shapes(found.outlines)
    one, other, shared = overlapping_pairs(shapes, shapes)
    rank = np.argsort(np.argsort(-found.scores, kind='stable'))
    is_repeat = (found.maps[one] != found.maps[other]) & (rank[one] > rank[other])
    is_repeat &= shared > _REPEAT_SHARE * shapely.area([shapes[one], shapes[other]]).max(axis=0)
    return found.where(~np.isin(np.arange(len(shapes)), one[is_repeat]))


def _outlines(
    regions: Regions,
    shapes: list[np.ndarray],
    distances: np.ndarray,
    bent: list[int],
    size: tuple[int, ...],
) -> list[np.ndarray]:
    """Dilate `shapes`, which are convex but for the `bent` ones."""
    outlines = offset_edges(shapes, distances)
    for index, outline in zip(bent, untangle([outlines[i] for i in bent]), strict=True):
        outlines[index] = outline
    hard = {
        i for i in bent if regions.holes[i] or not is_dilation(outlines[i], shapes[i], distances[i])
    }
    outside = _reaching_outside(outlines, size)
    frame = shapely.box(0, 0, *size) if hard or outside else None
    for index in outside - hard:
        outlines[index] = as_outline(shapely.polygons(outlines[index]), frame)
    rings = []
    for index in hard:
        shape = dilate(shapes[index], regions.holes[index], distances[index])
        outlines[index] = as_outline(shape, frame)
        if regions.holes[index]:
            rings.append((index, shape))
    if rings:
        # A ring, as on a seal, must not cover the text that it surrounds.
        seeds = shapely.STRtree(shapely.points([contour[0, 0] for contour in regions.contours]))
        for index, shape in rings:
            holes = as_shapes([as_points(hole) for hole in regions.holes[index]])
            inner = {*seeds.query(holes, 'contains')[1].tolist()} - {index}
            if inner:
                covered = shapely.union_all(as_shapes([outlines[other] for other in inner]))
                kernel = dilate(shapes[index], regions.holes[index], 0.5)
                outlines[index] = as_outline((shape - covered) | kernel, frame)
    return outlines


def _reaching_outside(outlines: list[np.ndarray], size: tuple[int, ...]) -> set[int]:
    x, y = np.concatenate(outlines).T
    outside = np.flatnonzero((x < 0) | (y < 0) | (x > size[0]) | (y > size[1]))
    if not len(outside):
        return set()
    ends = np.cumsum([len(outline) for outline in outlines])
    return {*np.searchsorted(ends, outside, side='right').tolist()}
