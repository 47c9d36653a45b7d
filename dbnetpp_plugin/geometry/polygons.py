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
    polygons: Sequence[np.ndarray], zoom: Sequence[float], size: Sequence[float]
) -> list[np.ndarray]:
    """Undo a zoom in x and y, as (points, 2); rounding must not overstep the image's `size`."""
    if not polygons:
        return []
    points = np.minimum(np.concatenate(polygons).reshape(-1, 2) / zoom, size)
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


def repair_all(outlines: Sequence[np.ndarray]) -> list[np.ndarray | None]:
    """Each outline itself if it is valid, else a mended one, or None if that is guesswork."""
    shapes = as_shapes(outlines)
    sound = shapely.is_valid(shapes) & ~shapely.is_empty(shapes)
    return [
        points if is_sound else _mend(points, shape)
        for points, shape, is_sound in zip(outlines, shapes, sound, strict=True)
    ]


def _mend(points: np.ndarray, shape: shapely.Polygon) -> np.ndarray | None:
    if shape.is_empty:
        return None
    if len(np.unique(points, axis=0)) == 4:
        # Corners in Z order.
        mended = shape.convex_hull
    else:
        loops = shapely.make_valid(shape)
        mended = largest_part(loops)
        if mended.area < _MAIN_LOOP_SHARE * loops.area:
            return None
    return outline_of(mended) if mended.area > 0 else None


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
