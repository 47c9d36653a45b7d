"""The labels of a finished image, with what cannot be read in it marked as don't-care."""

import cv2
import numpy as np

from ..words import Word
from .marks import Mark, polygon_of
from .painting import window_of

# Font sizes in pixels. Larger text is safe from blur, and may show by its relief alone.
_LEAST_SIZE, _SAFE_SIZE = 7.5, 30
_LEAST_CONTRAST = 11
_MOST_COVERED = 0.35


def label(
    marks: list[Mark], image: np.ndarray, obstacles: np.ndarray | None
) -> tuple[list[Word], list[Word]]:
    """The words and the lines. `obstacles` is a mask of what lies in front of them."""
    words: list[Word] = []
    lines, grey = [], cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    for mark in marks:
        if not mark.words:
            continue
        line, *outlines = (polygon_of(rails.clip(0, grey.shape[::-1])) for rails in mark.rails)
        is_lost = mark.size < _LEAST_SIZE or (mark.size < _SAFE_SIZE and _is_faded(mark, grey))
        ignored = [is_lost or _is_covered(outline, obstacles) for outline in outlines]
        words += [Word(*word) for word in zip(mark.words, outlines, ignored, strict=True)]
        lines.append(Word(' '.join(mark.words), line, any(ignored)))
    return words, lines


def _is_faded(mark: Mark, grey: np.ndarray) -> bool:
    """Whether the strokes look like the pixels next to them."""
    window, mask = window_of(grey, mark)
    strokes = (mask > 0.6 * mask.max(initial=0)).view(np.uint8)
    around = cv2.dilate(strokes, np.ones((5, 5), np.uint8)) & (mask < 0.25 * mask.max(initial=0))
    return abs(cv2.mean(window, strokes)[0] - cv2.mean(window, around)[0]) < _LEAST_CONTRAST


def _is_covered(outline: np.ndarray, obstacles: np.ndarray | None) -> bool:
    if obstacles is None:
        return False
    left, top, width, height = cv2.boundingRect(points := outline.astype(np.int32))
    window = obstacles[top : top + height, left : left + width]
    area = cv2.fillPoly(np.zeros_like(window), [points - (left, top)], (1,))
    return cv2.mean(window, area)[0] > _MOST_COVERED * 255
