"""Checking, repairing and filling polygons."""

from collections.abc import Sequence

import cv2
import numpy as np
import shapely
from numpy.typing import ArrayLike

_EMPTY = shapely.Polygon()
_FRACTION_BITS = 4
# A self-crossing outline is trusted if one loop holds this share of its area.
_MAIN_LOOP_SHARE = 0.9


def as_points(polygon: ArrayLike) -> np.ndarray:
    """A copy of `[x0, y0, x1, y1, …]` as (points, 2)."""
    return np.array(polygon, dtype=np.float32).reshape(-1, 2)


def as_shapes(outlines: Sequence[np.ndarray]) -> np.ndarray:
    """A shapely polygon for each (points, 2) outline; an empty one if it has under three points."""
    shapes = np.full(len(outlines), _EMPTY)
    usable = [index for index, points in enumerate(outlines) if len(points) >= 3]
    if usable:
        owners = np.repeat(np.arange(len(usable)), [len(outlines[index]) for index in usable])
        points = np.concatenate([outlines[index] for index in usable])
        # GEOS cannot close a ring at NaN; a point at infinity makes it invalid instead.
        points = np.where(np.isnan(points), np.inf, points)
        shapes[usable] = shapely.polygons(shapely.linearrings(points, indices=owners))
    return shapes


def repair_all(outlines: Sequence[np.ndarray]) -> list[np.ndarray | None]:
    """Each outline itself if it is valid, else a mended one, or None if that is guesswork."""
    shapes = as_shapes(outlines)
    return [
        points if is_valid and len(points) >= 3 else _mend(points, shape)
        for points, shape, is_valid in zip(outlines, shapes, shapely.is_valid(shapes), strict=True)
    ]


def _mend(points: np.ndarray, shape: shapely.Polygon) -> np.ndarray | None:
    if len(points) < 3 or not np.isfinite(points).all():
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
    centred = np.rint((points - 0.5) * (1 << _FRACTION_BITS)).astype(np.int32)
    cv2.fillPoly(canvas, [centred], (value,), shift=_FRACTION_BITS)
