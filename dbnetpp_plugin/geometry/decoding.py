"""From a map of text kernels to outlines.

Liao et al., TPAMI 2022, section 3.6: binarise, take connected regions, and dilate each by
its area times `unclip_ratio` over its perimeter.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
import pyclipper
import shapely
from shapely.geometry.polygon import orient

from .polygons import largest_part, outline_of

# Clipper works on integers.
_SUBPIXELS = 64
_ARC_TOLERANCE = 0.25


@dataclass(frozen=True)
class Decoder:
    """The fields are `DBPlusPostprocessor`'s arguments."""

    quads: bool
    mask_thr: float
    min_text_score: float
    min_text_width: float
    unclip_ratio: float
    epsilon_ratio: float

    def __call__(self, regions: np.ndarray, prob: np.ndarray) -> Iterator[tuple[np.ndarray, float]]:
        """Yield a (points, 2) outline for each region, and the mean of `prob` over its pixels."""
        height, width = prob.shape
        for contour, score in _scored_contours(regions > self.mask_thr, prob):
            if score < self.min_text_score or cv2.contourArea(contour) == 0:
                continue
            dilated = self._dilate(contour)
            if dilated is None:
                continue
            if not self.quads:
                yield _clip_polygon(dilated, width, height), score
            elif min((rectangle := cv2.minAreaRect(dilated))[1]) >= self.min_text_width:
                yield np.clip(cv2.boxPoints(rectangle), 0, np.float32([width, height])), score

    def _dilate(self, contour: np.ndarray) -> np.ndarray | None:
        # A contour joins pixel centres, half a pixel inside the region's edge. Its steps would
        # overstate the perimeter of a slanted edge, so that is measured after simplifying.
        length = cv2.arcLength(contour, closed=True)
        area = cv2.contourArea(contour) + length / 2 + 1
        # Never so coarse that a long, thin region collapses.
        tolerance = min(self.epsilon_ratio * length, area / length / 2)
        simplified = cv2.approxPolyDP(contour, tolerance, closed=True)
        if cv2.contourArea(simplified) == 0:
            simplified = contour
        distance = self.unclip_ratio * area / (cv2.arcLength(simplified, closed=True) + 4) + 0.5

        clipper = pyclipper.PyclipperOffset(arc_tolerance=_ARC_TOLERANCE * _SUBPIXELS)
        path = simplified[:, 0] * _SUBPIXELS + _SUBPIXELS // 2
        clipper.AddPath(path.tolist(), pyclipper.JT_ROUND, pyclipper.ET_CLOSEDPOLYGON)
        paths = clipper.Execute(distance * _SUBPIXELS)
        if not paths:
            return None
        return np.array(max(paths, key=pyclipper.Area), np.float32) / _SUBPIXELS


def _scored_contours(mask: np.ndarray, prob: np.ndarray) -> Iterator[tuple[np.ndarray, float]]:
    """The outer contour of each connected region, also of one that lies in another's hole."""
    contours, hierarchy = cv2.findContours(
        mask.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE
    )
    for index, contour in enumerate(contours):
        if hierarchy[0, index, 3] >= 0:
            continue
        left, top, width, height = cv2.boundingRect(contour)
        window = np.s_[top : top + height, left : left + width]
        own = mask[window].astype(np.uint8)
        seed = (contour[0, 0] - (left, top)).tolist()
        cv2.floodFill(own, None, seed, (2,), flags=8)
        yield contour, float(prob[window][own == 2].mean())


def _clip_polygon(points: np.ndarray, width: int, height: int) -> np.ndarray:
    shape = shapely.polygons(points)
    frame = shapely.box(0, 0, width, height)
    if shape.is_valid and frame.contains(shape):
        return points
    return outline_of(orient(largest_part(shapely.make_valid(shape) & frame)))
