"""Outlines and their key, on a picture."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike

from .polygons import FRACTION_BITS, as_points, for_opencv

_FONT = cv2.FONT_HERSHEY_SIMPLEX


def stroke(picture: np.ndarray, polygon: ArrayLike, colour: Sequence[int], width: int) -> None:
    points = for_opencv(as_points(polygon))
    cv2.polylines(picture, [points], True, colour, width, cv2.LINE_AA, FRACTION_BITS)


def scale_of(picture: np.ndarray) -> float:
    return max(1.0, max(picture.shape) / 500)


def write_key(picture: np.ndarray, row: int, text: str, colour: Sequence[int]) -> None:
    """One line of a key in the top left corner."""
    size, baseline = 0.35 * scale_of(picture), round(12 * scale_of(picture) * (row + 1))
    (width, height), below = cv2.getTextSize(text, _FONT, size, 1)
    cv2.rectangle(picture, (0, baseline - height), (width, baseline + below), (0,), -1)
    cv2.putText(picture, text, (0, baseline), _FONT, size, colour, 1, cv2.LINE_AA)
