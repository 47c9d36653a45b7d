"""Checking, repairing and drawing polygons."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np
import shapely
from numpy.typing import ArrayLike

_EMPTY = shapely.Polygon()
FRACTION_BITS = 4
# A self-crossing outline is trusted if one loop holds this share of its area.
_MAIN_LOOP_SHARE = 0.9


def as_points(polygon: ArrayLike) -> np.ndarray:
    """A copy of `[x0, y0, x1, y1, …]` as (points, 2)."""
    return np.array(polygon, dtype=np.float32).reshape(-1, 2)


def split(points: np.ndarray, ends: np.ndarray) -> list[np.ndarray]:
    """Several times faster than `np.split`."""
    return [points[start:end] for start, end in pairwise([0, *ends.tolist()])]


def rescale_all(
    polygons: Sequence[np.ndarray], scale: Sequence[float], size: Sequence[float]
) -> list[np.ndarray]:
    """Undo a scale in x and y, as (points, 2); rounding must not overstep the image's `size`."""
    if not polygons:
        return []
    points = np.minimum(np.concatenate(polygons).reshape(-1, 2) / scale, size)
    return split(points.astype(np.float32), np.cumsum([polygon.size // 2 for polygon in polygons]))


def as_shapes(outlines: Sequence[np.ndarray]) -> np.ndarray:
    """A shapely polygon for each (points, 2) outline; empty if it has no three finite points."""
    shapes = np.full(len(outlines), _EMPTY)
    usable = [index for index, points in enumerate(outlines) if len(points) >= 3]
    if usable:
        owners = np.repeat(np.arange(len(usable)), [len(outlines[index]) for index in usable])
        points = np.concatenate([outlines[index] for index in usable])
        is_finite = np.isfinite(points)
        rings = shapely.linearrings(np.where(is_finite, points, 0), indices=owners)
        rings[owners[~is_finite.all(axis=1)]] = _EMPTY.exterior
        shapes[usable] = shapely.polygons(rings)
    return shapes


def overlapping_pairs(
    shapes: np.ndarray, others: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each pair of valid shapes that overlap, in order: both indices and the shared area."""
    pairs = shapely.STRtree(others).query(shapes, 'intersects')
    one, other = pairs[:, np.lexsort(pairs[::-1])]
    shared = shapely.area(shapely.intersection(shapes[one], others[other]))
    return one[shared > 0], other[shared > 0], shared[shared > 0]


def thicknesses_of(shapes: np.ndarray) -> np.ndarray:
    """That of the rectangle with the same area and perimeter, which suits curved text too."""
    quarter = shapely.length(shapes) / 4
    return quarter - np.sqrt(np.maximum(quarter**2 - shapely.area(shapes), 0))


def boxes_of(outlines: Sequence[np.ndarray]) -> np.ndarray:
    """(N, 4): left, top, right and bottom."""
    if not outlines:
        return np.zeros((0, 4), np.float32)
    points, firsts = np.concatenate(outlines), np.cumsum([0, *map(len, outlines[:-1])])
    return np.hstack([end.reduceat(points, firsts) for end in (np.minimum, np.maximum)])


def quads_of(outlines: Sequence[np.ndarray], ordered: bool) -> np.ndarray:
    """(N, 4, 2): the smallest rectangles, clockwise. `ordered` outlines give their first corner."""
    quads = np.empty((len(outlines), 4, 2), np.float32)
    for quad, points in zip(quads, outlines, strict=True):
        corners = points if ordered and len(points) == 4 else cv2.boxPoints(cv2.minAreaRect(points))
        heading = points[len(points) // 2 - 1] - points[0] if ordered else np.array([1, 0])
        edges = corners[[1, 2, 3, 0]] - corners
        first = (edges @ heading / np.hypot(*edges.T).clip(1e-6)).argmax()
        quad[:] = corners[(first + np.arange(4)) % 4]
    return quads


def grown(outlines: Sequence[np.ndarray], margin: float) -> list[np.ndarray]:
    """Each outline, moved out by `margin` times its thickness."""
    shapes = shapely.make_valid(as_shapes(outlines))
    shapes = shapely.buffer(shapes, margin * thicknesses_of(shapes), join_style='mitre')
    return [outline_of(part) for part in shapely.get_parts(shapes) if not part.is_empty]


def repair_all(outlines: Sequence[np.ndarray]) -> list[np.ndarray | None]:
    """Each outline itself if it is valid, else a repaired one, or None if that is guesswork."""
    shapes = as_shapes(outlines)
    sound = shapely.is_valid(shapes) & ~shapely.is_empty(shapes)
    return [
        points if is_sound else _repair(points, shape)
        for points, shape, is_sound in zip(outlines, shapes, sound, strict=True)
    ]


def _repair(points: np.ndarray, shape: shapely.Polygon) -> np.ndarray | None:
    if shape.is_empty:
        return None
    if len(np.unique(points, axis=0)) == 4:
        # Corners in Z order.
        repaired = shape.convex_hull
    else:
        loops = shapely.make_valid(shape)
        repaired = largest_part(loops)
        if repaired.area < _MAIN_LOOP_SHARE * loops.area:
            return None
    return outline_of(repaired) if repaired.area > 0 else None


def largest_part(shape: shapely.Geometry) -> shapely.Geometry:
    # Twice, as a collection may hold a multi-polygon.
    return max(shapely.get_parts(shapely.get_parts(shape)), key=shapely.area, default=shape)


def outline_of(shape: shapely.Polygon) -> np.ndarray:
    return as_points(shapely.get_coordinates(shape.exterior)[:-1])


def fill(canvas: np.ndarray, points: np.ndarray, value: int) -> None:
    """Set the pixels inside the polygon, and those that its outline passes through."""
    cv2.fillPoly(canvas, [for_opencv(points)], (value,), shift=FRACTION_BITS)


def for_opencv(points: np.ndarray) -> np.ndarray:
    """OpenCV draws in fixed point, with whole numbers at pixel centres."""
    return np.rint((points - 0.5) * (1 << FRACTION_BITS)).astype(np.int32)
