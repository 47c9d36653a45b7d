"""Outlines and their key, on a picture."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np
import shapely
from numpy.typing import ArrayLike

from .polygons import FRACTION_BITS, as_points, as_shapes, for_opencv, outline_of

_FONT = cv2.FONT_HERSHEY_SIMPLEX


def stroke(picture: np.ndarray, polygon: ArrayLike, colour: Sequence[int], width: int) -> None:
    points = for_opencv(as_points(polygon))
    cv2.polylines(picture, [points], True, colour, width, cv2.LINE_AA, FRACTION_BITS)


def stroke_around(
    picture: np.ndarray, outlines: Sequence[np.ndarray], colour: Sequence[int], width: int
) -> None:
    """Just outside each outline, so that the line hides none of its text."""
    shapes = shapely.make_valid(as_shapes(outlines))
    # OpenCV rounds an odd width up, and smoothing adds a pixel.
    shapes = shapely.buffer(
        shapes, (width + 1) // 2 + 1.5 if width > 1 else 1.5, join_style='mitre', mitre_limit=2
    )
    # Text at the image's border would lose that side.
    visible = shapely.box(0.5, 0.5, *np.subtract(picture.shape[1::-1], 0.5))
    for part in shapely.get_parts(shapely.intersection(shapes, visible)):
        if part.area:
            stroke(picture, outline_of(part), colour, width)


def _scale_of(picture: np.ndarray) -> float:
    return max(1.0, max(picture.shape) / 500)


def write_key(picture: np.ndarray, row: int, text: str, colour: Sequence[int]) -> None:
    """One line of a key in the top left corner."""
    size, baseline = 0.35 * _scale_of(picture), round(12 * _scale_of(picture) * (row + 1))
    (width, height), below = cv2.getTextSize(text, _FONT, size, 1)
    cv2.rectangle(picture, (0, baseline - height), (width, baseline + below), (0,), -1)
    cv2.putText(picture, text, (0, baseline), _FONT, size, colour, 1, cv2.LINE_AA)


def with_key_below(picture: np.ndarray, key: Mapping[str, Sequence[int]]) -> np.ndarray:
    """The picture over a black band with each text in its colour. A narrow one is widened."""
    scale = max(1.0, picture.shape[1] / 600)
    size, gap, row_height = 0.45 * scale, round(10 * scale), round(22 * scale)
    widths = [cv2.getTextSize(text, _FONT, size, 1)[0][0] for text in key]
    band_width = max(picture.shape[1], max(widths) + 2 * gap)
    places, left, bottom = [], gap, len(picture) + row_height
    for width in widths:
        if left + width > band_width:
            left, bottom = gap, bottom + row_height
        places.append((left, bottom - row_height // 3))
        left += width + 2 * gap
    padding = ((0, bottom - len(picture)), (0, band_width - picture.shape[1]), (0, 0))
    picture = np.pad(picture, padding)
    for (text, colour), place in zip(key.items(), places, strict=True):
        cv2.putText(picture, text, place, _FONT, size, colour, 1, cv2.LINE_AA)
    return picture
