"""Where a large image is likeliest to hold print that its first pass could not see."""

from collections.abc import Sequence

import cv2
import numpy as np

from ..geometry.polygons import fill

_PATCH, _PATCHES_ACROSS = 192, 2


def busiest_patches(
    pixels: np.ndarray, overview: np.ndarray, known: Sequence[np.ndarray]
) -> np.ndarray:
    """A small mosaic at full resolution, of the most detailed places outside the `known` text."""
    scale = overview.shape[0] / pixels.shape[0]
    grey, side = cv2.cvtColor(overview, cv2.COLOR_RGB2GRAY), max(1, round(_PATCH * scale))
    # A rule changes in one direction only, and print in both.
    across, down = (cv2.convertScaleAbs(d, alpha=0.25) for d in cv2.spatialGradient(grey))
    detail = cv2.min(across, down)
    for outline in known:
        centre = outline.mean(axis=0)
        fill(detail, (centre + 1.2 * (outline - centre)) * scale, 0)
    busy = cv2.boxFilter(detail, cv2.CV_32F, (side, side))
    mosaic = np.zeros((_PATCHES_ACROSS * _PATCH,) * 2 + (3,), np.uint8)
    for row, column in np.ndindex(_PATCHES_ACROSS, _PATCHES_ACROSS):
        x, y = cv2.minMaxLoc(busy)[3]
        cv2.rectangle(busy, (x - 2 * side, y - 2 * side), (x + 2 * side, y + 2 * side), (-1,), -1)
        # A lone word lies anywhere in the window that found it, so centre on the detail.
        near = np.s_[
            max(0, y - side // 2) : y + side // 2 + 1, max(0, x - side // 2) : x + side // 2 + 1
        ]
        moments = cv2.moments(detail[near])
        centre = (float(x), float(y))
        if mass := moments['m00']:
            centre = near[1].start + moments['m10'] / mass, near[0].start + moments['m01'] / mass
        left, top = (max(0, round(place / scale) - _PATCH // 2) for place in centre)
        patch = pixels[top : top + _PATCH, left : left + _PATCH]
        mosaic[row * _PATCH :, column * _PATCH :][: len(patch), : patch.shape[1]] = patch
    return mosaic
