"""Checking, repairing and filling single polygons."""

import cv2
import numpy as np
import shapely
from numpy.typing import ArrayLike

_FRACTION_BITS = 4
# A self-crossing outline is trusted if one loop holds this share of its area.
_MAIN_LOOP_SHARE = 0.9


def as_points(polygon: ArrayLike) -> np.ndarray:
    """A copy of `[x0, y0, x1, y1, …]` as (points, 2)."""
    return np.array(polygon, dtype=np.float32).reshape(-1, 2)


def repair(points: np.ndarray) -> np.ndarray | None:
    """`points` itself if it is a valid outline, else a mended one, or None if that is guesswork."""
    if len(points) < 3 or not np.isfinite(points).all():
        return None
    shape = shapely.polygons(points)
    if shape.is_valid:
        return points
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
