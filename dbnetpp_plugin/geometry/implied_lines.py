"""The lines and reading directions that the word labels of an upright photo imply."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from .polygons import repair_all
from .ribbons import Ribbons, as_ribbon, polygon_of, sides_of, turned_round


class _Limits(NamedTuple):
    """Between the end of a word and the start of the next; distances are in their mean height."""

    gap: float
    overlap: float
    shift: float
    height_ratio: float
    degrees: float


_CLEAR = _Limits(gap=1.0, overlap=0.6, shift=0.3, height_ratio=1.6, degrees=40)
_POSSIBLE = _Limits(gap=2.0, overlap=1.0, shift=0.6, height_ratio=2.5, degrees=60)
# Text that is steeper may read either way.
_STEEP_DEGREES = 55
# A quad up to this many times taller than wide is a character or two, and not a column.
_MAX_UPRIGHT_ASPECT = 2
# A line whose rectangle is at most this much taller than its tallest word is straight.
_STRAIGHT_SLACK = 1.15


class Implied(NamedTuple):
    """`words` are the given ones as ordered polygons; `ordered` tells if all surely read so."""

    words: list[np.ndarray]
    ordered: bool
    lines: list[np.ndarray]
    doubtful: list[np.ndarray]


def imply_lines(outlines: Sequence[np.ndarray], ignored: Sequence[bool]) -> Implied:
    """Link words that clearly continue each other; `doubtful` covers the gaps where they may."""
    repaired = repair_all(outlines)
    valid = {index: each for index, each in enumerate(repaired) if each is not None}
    words = [_from_the_left(valid[i]) if i in valid else each for i, each in enumerate(outlines)]
    if not valid:
        return Implied(words, False, [], [])
    texts, is_real = [words[i] for i in valid], np.array([not ignored[i] for i in valid])
    is_steep = np.array([_is_steep(_span(text)) for text in texts])
    ordered = len(valid) == len(words) and not (is_steep & is_real).any()
    # Read the other way, a steep word may continue a line too; such a link is doubtful.
    texts += [turned_round(texts[index]) for index in np.flatnonzero(is_steep)]
    is_real = np.pad(is_real, (0, int(is_steep.sum())))
    ribbons, sides = Ribbons(texts), [sides_of(text) for text in texts]
    measures = _joints(ribbons, sides)
    is_clear = _within(measures, _CLEAR) & is_real & is_real[:, None]
    following = _nearest_links(is_clear, measures[0])
    lines = []
    for first in sorted({*np.flatnonzero(is_real).tolist()} - {*following.values()}):
        chain = [first]
        while chain[-1] in following:
            chain.append(following[chain[-1]])
        lines.append(_joined([texts[index] for index in chain], ribbons.heights[chain]))
    doubtful = [
        _bridge(sides[one], sides[other])
        for one, other in np.argwhere(_within(measures, _POSSIBLE)).tolist()
        if (is_real[one] or is_real[other])
        and one not in following
        and other not in following.values()
    ]
    return Implied(words, ordered, lines, doubtful)


def _from_the_left(outline: np.ndarray) -> np.ndarray:
    """An ordered polygon; a steep word keeps the direction of its points, which is often right."""
    ribbon = as_ribbon(outline)
    top, bottom = sides_of(ribbon)
    span, across = _span(ribbon), (bottom - top).mean()
    is_stubby = len(ribbon) == 4 and abs(span) < _MAX_UPRIGHT_ASPECT * abs(across)
    if is_stubby and abs(across.real) / abs(across) > abs(span.real) / abs(span):
        ribbon, span = np.roll(ribbon, -1, axis=0), across
    return turned_round(ribbon) if span.real < 0 and not _is_steep(span) else ribbon


def _span(ribbon: np.ndarray) -> complex:
    top, bottom = sides_of(ribbon)
    return (top[-1] + bottom[-1] - top[0] - bottom[0]) / 2


def _is_steep(span: complex) -> bool:
    return abs(span.real) < float(np.cos(np.radians(_STEEP_DEGREES))) * abs(span)


def _joints(ribbons: Ribbons, sides: Sequence[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """The fields of `_Limits`, (5, words, words), from each word's end to each one's start."""
    starts, ends = np.array([(top + bottom)[[0, -1]] / 2 for top, bottom in sides]).T
    firsts = ribbons.owners.searchsorted(np.arange(len(sides)))
    lasts = ribbons.owners.searchsorted(np.arange(len(sides)), side='right') - 1
    leaving, arriving = ribbons.headings[lasts][:, None], ribbons.headings[firsts]
    before, after = ribbons.local_heights[lasts][:, None], ribbons.local_heights[firsts]
    # On an arc, the step between two words runs midway between their headings.
    steps = (starts - ends[:, None]) * np.exp(-1j * np.angle(leaving + arriving))
    steps /= (before + after) / 2
    np.fill_diagonal(steps, np.inf)
    ratios = np.maximum(before / after, after / before)
    turns = np.abs(np.angle(arriving * leaving.conj(), deg=True))
    return np.stack([steps.real, -steps.real, np.abs(steps.imag), ratios, turns])


def _within(measures: np.ndarray, limits: _Limits) -> np.ndarray:
    return (measures < np.array(limits)[:, None, None]).all(axis=0)


def _nearest_links(is_allowed: np.ndarray, gaps: np.ndarray) -> dict[int, int]:
    """The word that follows each, in chains that neither fork nor close."""
    following: dict[int, int] = {}
    for one, other in np.argwhere(is_allowed)[np.argsort(np.abs(gaps[is_allowed]))].tolist():
        last = other
        while last in following:
            last = following[last]
        if one not in following and other not in following.values() and last != one:
            following[one] = other
    return following


def _joined(words: Sequence[np.ndarray], heights: np.ndarray) -> np.ndarray:
    if len(words) == 1:
        return words[0]
    top, bottom = sides_of(words[0])
    for word in words[1:]:
        next_top, next_bottom = sides_of(word)
        # The two rungs at a gap become one, as words may overlap.
        middle = (top[-1] + bottom[-1] + next_top[0] + next_bottom[0]) / 4
        half = max(bottom[-1] - top[-1], next_bottom[0] - next_top[0], key=abs) / 2
        top = np.concatenate([top[:-1], [middle - half], next_top[1:]])
        bottom = np.concatenate([bottom[:-1], [middle + half], next_bottom[1:]])
    rectangle = cv2.minAreaRect(np.concatenate(words))
    if min(rectangle[1]) < _STRAIGHT_SLACK * heights.max():
        return _from_the_left(cv2.boxPoints(rectangle))
    return polygon_of(top, bottom)


def _bridge(one: tuple[np.ndarray, np.ndarray], other: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """The gap between two words, and the ends that shrinking would take from their lines."""
    rungs = np.array([[one[0][-1], one[1][-1]], [other[0][0], other[1][0]]])
    into_words = 0.4j * np.diff(rungs) * [[1], [-1]]
    return cv2.convexHull(polygon_of(rungs.ravel(), (rungs + into_words).ravel()))[:, 0]
