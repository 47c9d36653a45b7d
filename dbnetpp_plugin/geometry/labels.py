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

from .distance import distance_fields
from .layout import MapLayout
from .polygons import as_points, fill, repair_all

KERNEL, KERNEL_MASK, BORDER, COVERAGE, SMALLNESS = range(5)
BORDER_PEAK = 255
# SMALLNESS rises by this much when a text's area halves.
STEPS_PER_HALVING = 8

# Text farther than this many offsets from its kernel is a thin part that shrinking has erased.
_KERNEL_REACH = 2


@dataclass(frozen=True)
class LabelSettings:
    shrink_ratio: float = 0.4
    min_sidelength: float = 8
    layout: MapLayout = MapLayout()  # noqa: RUF009
    lines: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.shrink_ratio < 1:
            raise ValueError(f'shrink_ratio must be in [0, 1), got {self.shrink_ratio}')
        if self.lines and self.layout.count > 1:
            raise ValueError(f'lines=True needs one class and one level, got {self.layout}')


def draw_labels(
    size: tuple[int, int],
    polygons: Iterable[ArrayLike],
    ignored: Iterable[bool],
    settings: LabelSettings,
    classes: ArrayLike | None = None,
) -> np.ndarray:
    """Draw one image's labels; text that is too small or beyond repair becomes don't-care.

    Returns:
        uint8, (5, H, W), or (5, maps, H, W) for several. KERNEL is 1 on shrunk text and
        KERNEL_MASK 0 on don't-care regions. BORDER falls from BORDER_PEAK on an outline to 0
        one offset away from it. COVERAGE counts the dilated texts on a pixel, and SMALLNESS
        gives the area of the smallest of them.
    """
    maps = np.zeros((5, settings.layout.count, *size), np.uint8)
    cared_for = maps[KERNEL_MASK, 0]
    cared_for[:] = 1
    labelled = [as_points(polygon) for polygon in polygons]
    kept: dict[int, np.ndarray] = {}
    for index, (outline, dont_care) in enumerate(zip(repair_all(labelled), ignored, strict=True)):
        if outline is None:
            mask_out(cared_for, labelled[index])
        elif dont_care or is_too_small(outline, settings.min_sidelength):
            fill(cared_for, outline, 0)
        else:
            kept[index] = outline
    maps[KERNEL_MASK, 1:] = cared_for
    texts = [*kept.values()]
    labels = np.zeros(len(labelled), int) if classes is None else np.asarray(classes, int)
    homes = settings.layout.maps_of(texts, labels[[*kept]]).tolist()
    offsets = [
        cv2.contourArea(text) * (1 - settings.shrink_ratio**2) / cv2.arcLength(text, closed=True)
        for text in texts
    ]
    for index, top, left, distance in distance_fields(texts, offsets, size):
        height, width = distance.shape
        window = maps[:, homes[index], top : top + height, left : left + width]
        _draw_instance(
            window, texts[index] - np.array([left, top], np.float32), offsets[index], distance
        )
    return maps if settings.layout.count > 1 else maps[:, 0]


def mask_out(mask: np.ndarray, points: np.ndarray) -> None:
    """Clear the hull of any points, even those of a broken polygon."""
    if len(finite := points[np.isfinite(points).all(axis=1)]):
        fill(mask, cv2.convexHull(finite)[:, 0], 0)


def smallness_of(areas: ArrayLike) -> np.ndarray:
    return np.minimum(255 - np.rint(STEPS_PER_HALVING * np.log2(np.asarray(areas))), 255.0).clip(1)


def is_too_small(outline: np.ndarray, min_sidelength: float) -> bool:
    return cv2.contourArea(outline) < 1 or min(cv2.minAreaRect(outline)[1]) < min_sidelength


def _draw_instance(
    window: np.ndarray, outline: np.ndarray, offset: float, distance: np.ndarray
) -> None:
    inside = np.zeros(distance.shape, np.uint8)
    fill(inside, outline, 1)
    near = (distance < 1).view(np.uint8)
    kernel = (inside > near).view(np.uint8)
    border = cv2.convertScaleAbs(distance, alpha=-BORDER_PEAK, beta=BORDER_PEAK)
    dilated = inside | near
    smallness = int(smallness_of(cv2.contourArea(outline)))
    for index, layer in ((KERNEL, kernel), (BORDER, border), (SMALLNESS, dilated * smallness)):
        cv2.max(window[index], layer, dst=window[index])
    cv2.add(window[COVERAGE], dilated, dst=window[COVERAGE])
    # Erased parts are rare, so look for them on a coarse grid first.
    step, reach = max(1, int(offset / 4)), _KERNEL_REACH * offset
    coarse = np.s_[::step, ::step]
    if cv2.norm(_distance_to(kernel[coarse]), cv2.NORM_INF, inside[coarse]) * step > reach:
        window[KERNEL_MASK][(_distance_to(kernel) > reach) & inside.view(bool)] = 0


def _distance_to(region: np.ndarray) -> np.ndarray:
    return cv2.distanceTransform(region ^ 1, cv2.DIST_L2, 3)
