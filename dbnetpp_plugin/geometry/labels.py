"""DB's training labels, all read from one exact distance field a polygon.

Liao et al., TPAMI 2022, section 3.5. The paper offsets each polygon by Vatti clipping, on
whole pixels. Comparing each pixel centre's distance with the offset gives the same regions
without rounding, and keeps every piece of a kernel that falls apart.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from .polygons import as_points, fill, repair

KERNEL, KERNEL_MASK, BORDER, BORDER_MASK = range(4)
BORDER_PEAK = 255

# Text farther than this many offsets from its kernel is a thin part that shrinking has erased.
_KERNEL_REACH = 2


@dataclass(frozen=True)
class LabelSettings:
    shrink_ratio: float = 0.4
    min_sidelength: float = 8

    def __post_init__(self) -> None:
        if not 0 <= self.shrink_ratio < 1:
            raise ValueError(f'shrink_ratio must be in [0, 1), got {self.shrink_ratio}')


def draw_labels(
    size: tuple[int, int],
    polygons: Iterable[ArrayLike],
    ignored: Iterable[bool],
    settings: LabelSettings,
) -> np.ndarray:
    """Draw one image's labels; text that is too small or beyond repair becomes don't-care.

    Returns:
        uint8, (4, H, W). KERNEL is 1 on shrunk text and KERNEL_MASK 0 on don't-care regions.
        BORDER falls from BORDER_PEAK on an outline to 0 one offset away from it, and
        BORDER_MASK is 1 on dilated text.
    """
    maps = np.zeros((4, *size), np.uint8)
    maps[KERNEL_MASK] = 1
    for polygon, dont_care in zip(polygons, ignored, strict=True):
        points = as_points(polygon)
        outline = repair(points)
        if outline is None:
            if len(finite := points[np.isfinite(points).all(axis=1)]):
                fill(maps[KERNEL_MASK], cv2.convexHull(finite)[:, 0], 0)
        elif dont_care or _is_too_small(outline, settings.min_sidelength):
            fill(maps[KERNEL_MASK], outline, 0)
        else:
            _draw_instance(maps, outline, settings.shrink_ratio)
    return maps


def _is_too_small(outline: np.ndarray, min_sidelength: float) -> bool:
    return cv2.contourArea(outline) < 1 or min(cv2.minAreaRect(outline)[1]) < min_sidelength


def _draw_instance(maps: np.ndarray, outline: np.ndarray, shrink_ratio: float) -> None:
    offset = cv2.contourArea(outline) * (1 - shrink_ratio**2) / cv2.arcLength(outline, closed=True)
    left, top, right, bottom = _windows(outline[None], offset, maps.shape[1:])[0]
    if left == right or top == bottom:
        return
    window = maps[:, top:bottom, left:right]
    outline = outline - np.array([left, top], np.float32)
    distance = _distance_to_outline(outline, offset, window.shape[1:])
    inside = np.zeros(distance.shape, np.uint8)
    fill(inside, outline, 1)
    near = (distance < 1).view(np.uint8)
    kernel = (inside > near).view(np.uint8)
    border = cv2.convertScaleAbs(distance, alpha=-BORDER_PEAK, beta=BORDER_PEAK)

    window[KERNEL] |= kernel
    window[BORDER_MASK] |= inside | near
    np.maximum(window[BORDER], border, out=window[BORDER])
    # Erased parts are rare, so look for them on a coarse grid first.
    step = max(1, int(offset / 4))
    if _erased(inside[::step, ::step], kernel[::step, ::step], offset / step).any():
        window[KERNEL_MASK][_erased(inside, kernel, offset)] = 0


def _erased(inside: np.ndarray, kernel: np.ndarray, offset: float) -> np.ndarray:
    to_kernel = cv2.distanceTransform(1 - kernel, cv2.DIST_L2, 3)
    return (to_kernel > _KERNEL_REACH * offset) & inside.view(bool)


def _windows(shapes: np.ndarray, margin: float, size: tuple[int, ...]) -> list[list[int]]:
    """(left, top, right, bottom) of the pixels within `margin` of each (points, 2) shape's box."""
    boxes = np.concatenate([shapes.min(axis=1) - margin, shapes.max(axis=1) + margin], axis=1)
    return np.minimum(np.maximum(boxes + 0.5, 0), size[::-1] * 2).astype(int).tolist()


def _distance_to_outline(outline: np.ndarray, offset: float, size: tuple[int, ...]) -> np.ndarray:
    """Each pixel centre's distance to the nearest edge, in offsets and at most 1."""
    edges = np.stack([outline, np.concatenate([outline[1:], outline[:1]])], axis=1)
    edges = edges[(edges[:, 0] != edges[:, 1]).any(axis=1)]
    spans = edges[:, 1] - edges[:, 0]
    lengths = np.hypot(*spans.T)
    direction = spans / (lengths[:, None] * offset)
    middles = edges[:, 0] + spans / 2

    # A pixel's place along and across an edge is a term of its column plus one of its row.
    dx = np.arange(0.5, size[1], dtype=np.float32) - middles[:, :1]
    dy = np.arange(0.5, size[0], dtype=np.float32) - middles[:, 1:]
    of_column = direction[:, :, None, None] * dx[:, None, None, :]
    of_row = (direction[:, ::-1] * np.float32([1, -1]))[:, :, None, None] * dy[:, None, :, None]

    distance = np.ones(size, np.float32)
    half_lengths = (lengths / (2 * offset)).tolist()
    for edge, (left, top, right, bottom) in enumerate(_windows(edges, offset, size)):
        if left == right or top == bottom:
            continue
        along, across = of_column[edge, :, :, left:right] + of_row[edge, :, top:bottom]
        np.abs(along, out=along)
        along -= half_lengths[edge]
        cv2.threshold(along, 0, 0, cv2.THRESH_TOZERO, dst=along)
        nearest = distance[top:bottom, left:right]
        cv2.min(nearest, cv2.magnitude(along, across), dst=nearest)
    return distance
