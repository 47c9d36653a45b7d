"""Lines from top to bottom, each from left to right."""

from collections.abc import Sequence

import numpy as np

# Two neighbours are on one line if they share this much of the lower and of the taller one.
_OF_LOWER, _OF_TALLER = 0.5, 0.25


def reading_order(outlines: Sequence[np.ndarray]) -> np.ndarray:
    """Each outline continues the line whose last word it is level with, so lines may slant."""
    if not outlines:
        return np.zeros(0, int)
    points = np.concatenate(outlines)
    firsts = np.cumsum([0, *map(len, outlines[:-1])])
    left, tops = np.minimum.reduceat(points, firsts).T
    bottoms = np.maximum.reduceat(points[:, 1], firsts)
    heights = np.maximum(bottoms - tops, 1e-3)
    lasts = np.zeros(len(outlines), int)
    line_of = np.zeros(len(outlines), int)
    starts: list[float] = []
    for word in np.argsort(left, kind='stable').tolist():
        ends = lasts[: len(starts)]
        shared = np.minimum(bottoms[ends], bottoms[word]) - np.maximum(tops[ends], tops[word])
        fit = shared / np.maximum(heights[ends], heights[word])
        line = fit.argmax() if starts else 0
        if not (
            starts
            and fit[line] > _OF_TALLER
            and shared[line] > _OF_LOWER * min(heights[ends[line]], heights[word])
        ):
            line = len(starts)
            starts.append(tops[word] + heights[word] / 2)
        lasts[line], line_of[word] = word, line
    return np.lexsort((left, line_of, np.array(starts)[line_of]))
