"""Cutting text out of an image as a straight, level strip. Points are complex numbers, x + iy."""

import cmath

import cv2
import numpy as np
from numpy.polynomial import Chebyshev
from numpy.typing import ArrayLike

from .polygons import as_points
from .ribbons import distances_along, resample, sides_of

# An outline that fills this much of its smallest rectangle is straight.
_STRAIGHT_FILL = 0.8
# Upright text this many times taller than wide is taken to run downwards.
_VERTICAL_ASPECT = 2
_BORDER_POINTS, _RUNGS = 96, 24
_MAX_DEGREE = 9
# How far the fitted centre line may stray, in heights of the text.
_WOBBLE = 0.06
_MAX_SIDE = 32_000  # OpenCV's remap takes no more.
# OpenCV puts whole numbers at pixel centres.
_PIXEL_CENTRE = 0.5 + 0.5j


def straighten(
    image: np.ndarray, polygon: ArrayLike, margin: float = 0, angle: float | None = 0
) -> np.ndarray:
    """The strip keeps the image's scale, and has a `margin` in heights of the text.

    Args:
        angle: The page's, in degrees clockwise, from which the reading direction is guessed.
            None for an ordered polygon, which states it.
    """
    points = as_points(polygon)
    if angle is None:
        top, bottom = sides_of(points)
        line, height = (top + bottom) / 2, max(float(np.abs(bottom - top).max()), 1)
        if len(line) > 2:
            line = _smoothed(line)
    else:
        turn = np.complex64(np.exp(1j * np.radians(angle)))
        line, height = _guessed_line((points.view(np.complex64) / turn).view(np.float32))
        line = line * turn
    places, beyond = line.tolist(), max(margin * height, 1e-3)
    for end, inner in ((0, 1), (-1, -2)):
        places[end] += cmath.rect(beyond, cmath.phase(line[end] - line[inner]))
    sample = _sample_straight if len(places) == 2 else _sample_bent
    return sample(image, places, height * (1 + 2 * margin))


def _smoothed(line: np.ndarray) -> np.ndarray:
    """Each corner would tear the strip, so it is cut off twice."""
    for _ in range(2):
        cuts = np.outer(line[:-1], [0.75, 0.25]) + np.outer(line[1:], [0.25, 0.75])
        line = np.r_[line[0], cuts.ravel(), line[-1]]
    return line


def _guessed_line(points: np.ndarray) -> tuple[np.ndarray, float]:
    """The centre line of any outline, from left to right or downwards, and the text's height."""
    centre, sides, angle = cv2.minAreaRect(points)
    is_straight = min(sides) < 4 or cv2.contourArea(points) > _STRAIGHT_FILL * sides[0] * sides[1]
    bent = (
        None if is_straight or len(points) <= 4 else _centre_line(points.view(np.complex64)[:, 0])
    )
    line, height = bent or _axis(complex(*centre), sides, angle)
    step = line[len(line) // 2] - line[len(line) // 2 - 1]
    is_reversed = (step.real if abs(step.real) > 0.2 * abs(step) else step.imag) < 0
    return line[::-1] if is_reversed else line, height


def _axis(centre: complex, sides: ArrayLike, angle: float) -> tuple[np.ndarray, float]:
    along = np.exp(1j * np.radians(angle)) * np.array([1, 1j])
    lengths, level = np.maximum(sides, 1), int(np.abs(along.real).argmax())
    is_slanted = abs(along[level].real) < 0.87
    is_other_longer = lengths[1 - level] > lengths[level] * (1 if is_slanted else _VERTICAL_ASPECT)
    chosen = level ^ int(is_other_longer)
    return centre + along[chosen] * lengths[chosen] * np.array([-0.5, 0.5]), lengths[1 - chosen]


def _centre_line(outline: np.ndarray) -> tuple[np.ndarray, float] | None:
    """None for text that is too short to bend."""
    border = resample(np.r_[outline, outline[0]], _BORDER_POINTS + 1)[:-1]
    middles = _middles(border)
    height = 2 * float(np.median(np.abs(middles[:, None] - border).min(axis=1)))
    along = distances_along(middles)
    # Near its ends the border turns, and the middles wander.
    inner = (along > height / 2) & (along < along[-1] - height / 2)
    if along[-1] < 2.5 * height or inner.sum() <= _MAX_DEGREE:
        return None
    for degree in range(1, _MAX_DEGREE + 1):
        curve = Chebyshev.fit(along[inner], middles[inner], degree)
        if np.abs(curve(along[inner]) - middles[inner]).mean() < _WOBBLE * height / 2:
            break
    line = curve(np.linspace(along[inner][0], along[inner][-1], 4 * _RUNGS))
    for _ in range(2):
        line = line[::-1]
        heading = (line[-1] - line[-2]) / abs(line[-1] - line[-2])
        near = border[np.abs(border[:, None] - line).argmin(axis=1) == len(line) - 1]
        line = np.r_[line, line[-1] + heading * ((near - line[-1]) / heading).real.max(initial=0.1)]
    reach = np.abs(border[:, None] - resample(line, 512)).min(axis=1)
    return line, 2 * float(np.percentile(reach, 90))


def _middles(border: np.ndarray) -> np.ndarray:
    """Cut the border in two where rungs between the halves are shortest; return their middles."""
    count = len(border)
    starts = np.arange(count)[:, None, None]
    spans = np.arange(count // 4, count // 2 + 1)[:, None]
    shares = np.linspace(0, 1, _RUNGS)
    one, other = (
        np.interp(starts + shares * span, np.arange(count), border, period=count)
        for span in (spans, spans - count)
    )
    best = np.unravel_index((np.abs(one - other) ** 2).sum(axis=2).argmin(), one.shape[:2])
    return (one[best] + other[best]) / 2


def _strip_size(length: float, height: float) -> tuple[int, int]:
    return min(max(round(length), 1), _MAX_SIDE), min(max(round(height), 1), _MAX_SIDE)


def _sample_straight(image: np.ndarray, ends: list[complex], height: float) -> np.ndarray:
    """In plain numbers, as a page has hundreds of words and NumPy's overhead would dominate."""
    start, span = ends[0], ends[1] - ends[0]
    width, rows = _strip_size(abs(span), height)
    across, down = span / width, 1j * span / abs(span) * height / rows
    first = start + across / 2 + down * (1 - rows) / 2 - _PIXEL_CENTRE
    corners = [first + x * across + y * down for x in (0, width) for y in (0, rows)]
    xs, ys = [each.real for each in corners], [each.imag for each in corners]
    window, corner = _window(image, min(xs), min(ys), max(xs), max(ys))
    columns = (across, down, first - corner)
    matrix = np.array([[each.real for each in columns], [each.imag for each in columns]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(window, matrix, (width, rows), None, flags, cv2.BORDER_REPLICATE)


def _sample_bent(image: np.ndarray, points: list[complex], height: float) -> np.ndarray:
    line = np.array(points)
    width, rows = _strip_size(distances_along(line)[-1], height)
    edges = resample(line, width + 1)
    down = 1j * np.diff(edges) / np.abs(np.diff(edges))
    offsets = (np.arange(rows)[:, None] + 0.5) * height / rows - height / 2
    grid = (edges[:-1] + edges[1:]) / 2 + offsets * down - _PIXEL_CENTRE
    xs, ys = grid.real, grid.imag
    window, corner = _window(image, xs.min(), ys.min(), xs.max(), ys.max())
    places = (grid - corner).astype(np.complex64)[..., None].view(np.float32)
    return cv2.remap(window, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]


def _window(image: np.ndarray, *box: float) -> tuple[np.ndarray, complex]:
    """The part that sampling within the box reads, and its corner. OpenCV limits the size."""
    sides = image.shape[1::-1] * 2
    left, top, right, bottom = (
        min(max(int(n), 0), side - 1) for n, side in zip(box, sides, strict=True)
    )
    return image[top : bottom + 2, left : right + 2], complex(left, top)
