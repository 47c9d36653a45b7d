"""Growing kernels into valid, clockwise outlines."""

from collections.abc import Sequence

import cv2
import numpy as np
import shapely

from .polygons import largest_part, outline_of, split

_STEPS_A_QUARTER = 3
_SLIT_WIDTH = 0.5
_UNTANGLING_ROUNDS = 6
_MAX_AREA_ERROR = 0.1


def offset_edges(contours: Sequence[np.ndarray], distances: np.ndarray) -> list[np.ndarray]:
    """Move the edges of clockwise contours outwards, all in one pass, and round the corners.

    This is the exact dilation unless the result crosses itself, which a convex one never does.
    """
    counts = np.array([len(contour) for contour in contours])
    corners = (np.concatenate(contours).reshape(-1, 2) + 0.5).view(complex)[:, 0]
    arriving, leaving = _edges_at(corners, counts)
    turns = np.angle(leaving / arriving)
    turns[turns < 1e-9 - np.pi] = np.pi  # Around the tip of a spur.

    # A convex corner becomes a polygon drawn around its arc, a concave one a single point.
    steps = np.ceil(turns * (2 * _STEPS_A_QUARTER / np.pi) - 1e-6).clip(1).astype(int)
    ends, step_turns = steps.cumsum(), turns / steps
    corner = np.repeat(np.arange(len(corners)), steps)
    progress = np.arange(0.5, ends[-1]) - (ends - steps)[corner]
    normals = -1j * arriving / np.abs(arriving)
    spokes = normals * np.repeat(distances, counts) / np.cos(step_turns / 2)
    points = corners[corner] + spokes[corner] * np.exp(1j * progress * step_turns[corner])
    return _as_outlines(points.astype(np.complex64), ends[counts.cumsum() - 1])


def untangle(outlines: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Cut off the small loops that offsetting leaves at a notch, by the cusps that they turn at."""
    if not outlines:
        return []
    counts = np.array([len(outline) for outline in outlines])
    points = np.concatenate(outlines).view(np.complex64)[:, 0]
    for _ in range(_UNTANGLING_ROUNDS):
        arriving, leaving = _edges_at(points, counts)
        kept = (leaving * arriving.conj()).real >= 0
        remaining = np.add.reduceat(kept, counts.cumsum() - counts)
        if kept.all() or remaining.min() < 4:
            break
        points, counts = points[kept], remaining
    return _as_outlines(points, counts.cumsum())


def is_dilation(outline: np.ndarray, contour: np.ndarray, distance: float) -> bool:
    """Whether the quick way worked: the outline is simple, and has the area that it should."""
    length = cv2.arcLength(contour, True)
    expected = cv2.contourArea(contour) + distance * (length + np.pi * distance)
    error = abs(cv2.contourArea(outline, oriented=True) / expected - 1)
    return bool(error < _MAX_AREA_ERROR and shapely.linearrings(outline).is_simple)


def _edges_at(points: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The edges that arrive at and leave each point of several rings, as complex numbers."""
    previous = np.arange(-1, len(points) - 1)
    previous[counts.cumsum() - counts] += counts
    arriving = points - points[previous]
    leaving = np.empty_like(arriving)
    leaving[previous] = arriving
    return arriving, leaving


def _as_outlines(points: np.ndarray, ends: np.ndarray) -> list[np.ndarray]:
    return split(points.view(np.float32).reshape(-1, 2), ends)


def dilate(contour: np.ndarray, holes: Sequence[np.ndarray], distance: float) -> shapely.Geometry:
    """The slow way, for any contour."""
    shape = shapely.polygons(contour[:, 0] + 0.5)
    if holes:
        shape = shapely.Polygon(shape.exterior, [hole[:, 0] + 0.5 for hole in holes])
    valid = shape if shape.is_valid else shapely.make_valid(shape)
    return shapely.buffer(valid, distance, quad_segs=_STEPS_A_QUARTER)


def as_outline(shape: shapely.Geometry, frame: shapely.Polygon) -> np.ndarray:
    """One clockwise ring inside the frame. A slit joins each hole to the outside."""
    if not frame.contains(shape):
        shape = shape & frame
    if not isinstance(shape, shapely.Polygon):
        shape = largest_part(shape)
    for _ in range(shapely.get_num_interior_rings(shape)):
        if shape.interiors:
            slit = shapely.shortest_line(shapely.multilinestrings(shape.interiors), shape.exterior)
            shape = largest_part(shape - slit.buffer(_SLIT_WIDTH / 2, cap_style='square'))
    points = outline_of(shape)
    return points if cv2.contourArea(points, oriented=True) > 0 else points[::-1].copy()
