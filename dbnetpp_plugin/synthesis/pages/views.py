"""Rotation, perspective and curl, applied alike to a page and to its labels."""

from typing import NamedTuple

import cv2
import numpy as np

from ..sample import Sample
from ..words import Word, rectangle
from .canvas import Labels

_MIN_HEIGHT = 5
_GRID_STEP = 8
# Which of seven points along an edge an outline keeps, as it gets longer.
_KEPT_POINTS = ([0, 6], [0, 3, 6], [0, 2, 4, 6], [0, 1, 2, 3, 4, 5, 6])
_STRAIGHT_LENGTH = 70


class View(NamedTuple):
    """A homography from the page to the image, followed by gentle waves."""

    shape: tuple[int, int]  # the image's width and height
    matrix: np.ndarray
    waves: np.ndarray = np.empty((0, 5))  # frequency in x and y, phase, amplitude in x and y

    def project(self, points: np.ndarray) -> np.ndarray:
        flat = moved = _transform(points, self.matrix)
        for _ in range(4 if len(self.waves) else 0):  # inverts the shift that `render` applies
            moved = flat - self._shift(moved)
        return moved

    def render(self, page: np.ndarray, ground: np.ndarray) -> np.ndarray:
        """Draw the page over `ground`, in place."""
        width, height = self.shape
        step = _GRID_STEP
        # A coarse grid, one cell beyond each edge, is enlarged to save time.
        grid = (np.mgrid[-1 : width // step + 2, -1 : height // step + 2].T + 0.5) * step
        coarse = _transform(grid + self._shift(grid), np.linalg.inv(self.matrix)) - 0.5
        source = cv2.resize(coarse.astype(np.float32), None, fx=step, fy=step)
        source = source[step : step + height, step : step + width]
        return cv2.remap(page, source, None, cv2.INTER_LINEAR, ground, cv2.BORDER_TRANSPARENT)  # type: ignore[call-overload]

    def _shift(self, points: np.ndarray) -> np.ndarray:
        return np.sin(points @ self.waves[:, :2].T + self.waves[:, 2]) @ self.waves[:, 3:]


def _transform(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    moved = points @ matrix[:, :2].T + matrix[:, 2]
    return moved[..., :2] / moved[..., 2:]


def flat_view(shape: tuple[int, int], angle: float = 0, scale: float = 1) -> View:
    matrix = cv2.getRotationMatrix2D((shape[0] / 2, shape[1] / 2), angle, scale)
    return View(shape, np.vstack([matrix, [0, 0, 1]]))


def camera_view(rng: np.random.Generator, shape: tuple[int, int], angle: float) -> View:
    corners = rectangle(0, 0, *shape)
    tilted = corners + rng.uniform(-1, 1, (4, 2)) * min(shape) * rng.uniform(0.02, 0.13)
    tilt = cv2.getPerspectiveTransform(corners, tilted.astype(np.float32))
    view = flat_view(shape, angle, rng.uniform(0.78, 1.1))
    count = rng.integers(0, 4)
    frequencies = rng.normal(0, 2 * np.pi / 900, (count, 2)).clip(-0.014, 0.014)
    slopes = rng.normal(0, (0.015, 0.035), (count, 2)).clip(-0.07, 0.07)
    amplitudes = slopes / np.maximum(np.hypot(*frequencies.T), 0.004)[:, None]
    return View(shape, view.matrix @ tilt, np.c_[frequencies, rng.uniform(0, 7, count), amplitudes])


def rotate_quarters(image: np.ndarray, view: View, quarters: int) -> tuple[np.ndarray, View]:
    """Rotate the image anticlockwise, without resampling, and the view with it."""
    for _ in range(quarters):
        width, height = view.shape
        turn = np.array([[0, 1, 0], [-1, 0, width], [0, 0, 1]])
        fx, fy, phase, ax, ay = view.waves.T
        view = View(
            (height, width), turn @ view.matrix, np.c_[fy, -fx, phase + fx * width, ay, -ax]
        )
    return np.ascontiguousarray(np.rot90(image, quarters)), view


def labelled(image: np.ndarray, labels: Labels, is_faded: np.ndarray, view: View) -> Sample:
    """Move the labels into the image, cut them at its edges, and mark what cannot be read."""
    words, lines = _outlines(labels.words, view), _outlines(labels.lines, view)
    sides = view.project(labels.lines)
    is_small = np.linalg.norm(sides[:, 3] - sides[:, 0], axis=1) < _MIN_HEIGHT
    count = len(labels.lines)
    is_lost = np.bincount(labels.line_of, is_faded, count) > 0
    is_unreadable = (is_small | is_lost).tolist()
    kept_words, readable_lines, seen_lines = [], set(), set()
    for text, word, line, faded in zip(labels.texts, words, labels.line_of, is_faded, strict=True):
        if word and (whole := lines[line]):
            ignore = bool(word.ignore or whole.ignore or faded or is_small[line])
            kept_words.append(Word(text, word.outline, ignore))
            seen_lines.add(line)
            if not ignore:
                readable_lines.add(line)
    kept_lines = [
        line._replace(ignore=is_unreadable[index] or index not in readable_lines)
        for index, line in enumerate(lines)
        if line and index in seen_lines
    ]
    return Sample(image, kept_words, kept_lines, ordered=True)


def _along(quads: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Points on the top and bottom edges: (quads, 2, shares, 2)."""
    start, end = quads[:, [0, 3], None], quads[:, [1, 2], None]
    return start + (end - start) * shares[..., None, :, None]


def _outlines(quads: np.ndarray, view: View) -> list[Word | None]:
    """None for what lies outside the image; ignored for what is mostly cut off."""
    lengths, heights = (np.linalg.norm(quads[:, i] - quads[:, 0], axis=1) for i in (1, 3))
    spans = np.tile([0.0, 1.0], (len(quads), 1))
    is_cut = ~_is_inside(view.project(quads), view).all(axis=1)
    is_seen, is_readable = np.ones((2, len(quads)), bool)

    shares = np.linspace(0, 1, 129)
    top, bottom = np.moveaxis(view.project(_along(quads[is_cut], shares)), 1, 0)
    touches = _is_inside(top, view) | _is_inside(bottom, view)
    middle = _is_inside((top + bottom) / 2, view)
    shown = middle.mean(axis=1)
    is_seen[is_cut] = touches.sum(axis=1) > 1
    is_readable[is_cut] = (shown > 0.8) | (shown * lengths[is_cut] > heights[is_cut])
    spans[is_cut] = np.c_[
        shares[touches.argmax(axis=1)], 1 - shares[touches[:, ::-1].argmax(axis=1)]
    ]

    points = view.project(_along(quads, np.linspace(spans[:, 0], spans[:, 1], 7, axis=1)))
    detail = np.minimum(lengths // _STRAIGHT_LENGTH, 3).astype(int) * bool(len(view.waves))
    return [
        Word('', np.concatenate([edges[0, kept], edges[1, kept[::-1]]]), not readable)
        if seen
        else None
        for edges, kept, seen, readable in zip(
            points, [_KEPT_POINTS[level] for level in detail], is_seen, is_readable, strict=True
        )
    ]


def _is_inside(points: np.ndarray, view: View) -> np.ndarray:
    return ((points >= 0) & (points <= view.shape)).all(axis=-1)
