"""The order in which a page is read: column by column in prose, and row by row elsewhere.

Boxes are rows of left, top, right and bottom, on the page turned upright. Distances are in
heights of the text.
"""

from collections.abc import Sequence

import cv2
import numpy as np
import shapely

from .polygons import boxes_of, split
from .ribbons import Ribbons

# Two neighbours are in one row if they share this much of the lower and of the taller one.
_OF_LOWER, _OF_TALLER = 0.5, 0.25
_MAX_WORD_SPACE = 0.9
# A line of prose is this long, and this close to another one above or below it.
_MIN_PROSE_LENGTH, _MAX_LEADING = 9, 0.9
_MIN_PROSE_LINES = 3
# Of the text's length on each side of a gutter.
_MIN_PROSE_SHARE = 0.5
# Beside prose, text is a table's cells if this share of it is level with that prose.
_MIN_LEVEL_SHARE, _LEVEL = 0.7, 0.3
_GUTTER = 0.3
_MAX_GUTTERS, _MAX_DEPTH = 12, 40


def direction_of(lines: Sequence[np.ndarray]) -> float:
    """In degrees clockwise, from ordered polygons."""
    if not lines:
        return 0.0
    ribbons = Ribbons(lines)
    directions, lengths = ribbons.directions, ribbons.lengths
    # Texts that run another way, such as a label up the side of a chart, are left out.
    quarters = np.rint(np.angle(directions) / (np.pi / 2)).astype(int) % 4
    rough = (directions * lengths)[quarters == np.bincount(quarters, lengths).argmax()].sum()
    turns = np.angle(directions * rough.conj(), deg=True)
    near = np.abs(turns) < 50
    return (
        float(np.angle(rough, deg=True) + _median(turns[near], lengths[near] ** 2) + 180) % 360
        - 180
    )


def skew_of(outlines: Sequence[np.ndarray]) -> float:
    """In degrees clockwise, within ±45, from outlines that state no direction."""
    rectangles = np.array([(*sides, a) for _, sides, a in map(cv2.minAreaRect, outlines)])
    if not len(rectangles):
        return 0.0
    sides = np.sort(rectangles[:, :2])
    return _median((rectangles[:, 2] + 45) % 90 - 45, (sides[:, 1] - sides[:, 0]) ** 2 + 1e-6)


def _median(values: np.ndarray, weights: np.ndarray) -> float:
    return float(np.quantile(values, 0.5, weights=weights, method='inverted_cdf'))


def reading_order(
    outlines: Sequence[np.ndarray], angle: float = 0, joins: bool = False
) -> np.ndarray:
    """The indices of the texts on a page at that `angle`. For words, `joins` first forms lines."""
    if not outlines:
        return np.zeros(0, int)
    points = np.concatenate(outlines, dtype=np.float32).view(np.complex64)
    points = (points * np.complex64(np.exp(-1j * np.radians(angle)))).view(np.float32)
    boxes = boxes_of(split(points, np.cumsum([*map(len, outlines)])))
    if not joins:
        return _by_columns(boxes, _is_prose(boxes))
    order, rows = _by_rows(boxes)
    left, top, right, bottom = boxes[order].T
    is_spaced = left[1:] - right[:-1] > _MAX_WORD_SPACE * np.maximum(*_pairs(bottom - top))
    starts = np.r_[True, is_spaced | (np.diff(rows) != 0)]
    corners = split(boxes[order].reshape(-1, 2), 2 * np.r_[np.flatnonzero(starts)[1:], len(order)])
    lines = boxes_of(corners)
    ranks = np.argsort(_by_columns(lines, _is_prose(lines)))
    return order[np.argsort(ranks[starts.cumsum() - 1], kind='stable')]


def _pairs(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return values[:-1], values[1:]


def _is_prose(boxes: np.ndarray) -> np.ndarray:
    left, top, right, bottom = boxes.T
    heights = bottom - top
    long = np.flatnonzero(right - left >= _MIN_PROSE_LENGTH * heights)
    below = shapely.box(left, bottom + heights / 4, right, bottom + _MAX_LEADING * heights)
    pairs = shapely.STRtree(shapely.box(*boxes[long].T)).query(below[long])
    return np.isin(np.arange(len(boxes)), long[pairs])


def _by_columns(boxes: np.ndarray, is_prose: np.ndarray, depth: int = 0) -> np.ndarray:
    parts = _cut(boxes, is_prose) if depth < _MAX_DEPTH else None
    if parts is None:
        return _by_rows(boxes)[0]
    members = (np.flatnonzero(parts == part) for part in np.unique(parts))
    return np.concatenate([m[_by_columns(boxes[m], is_prose[m], depth + 1)] for m in members])


def _cut(boxes: np.ndarray, is_prose: np.ndarray) -> np.ndarray | None:
    """0 to 3 for the boxes above, left of, right of and below the gutter with the most prose."""
    if is_prose.sum() < _MIN_PROSE_LINES:
        return None
    left, top, right, bottom = boxes.T
    middles, height = (top + bottom) / 2, np.median((bottom - top)[is_prose])
    best, parts = 0, None
    for x in _gutters(left[is_prose], right[is_prose], height):
        crosses = (left < x) & (right > x)
        stretches = np.searchsorted(np.sort(middles[crosses]), middles)
        counts = np.bincount(stretches[is_prose & ~crosses], minlength=1)
        for stretch in np.flatnonzero(counts > max(best, _MIN_PROSE_LINES - 1)):
            inside = _around(boxes, is_prose, (stretches == stretch) & ~crosses, height)
            sides = [inside & (right <= x), inside & (left >= x)]
            if counts[stretch] > best and _are_columns(boxes, is_prose, sides, height):
                best, outside = int(counts[stretch]), 3 * (middles > middles[inside].mean())
                parts = np.select(sides, [1, 2], outside)
    return parts


def _gutters(starts: np.ndarray, ends: np.ndarray, height: float) -> list[float]:
    """Just before where many lines of prose start, and just after where many end."""
    places = []
    for edges in (-starts, ends):
        cells = np.floor(edges / height)
        values, counts = np.unique(cells, return_counts=True)
        usual = values[np.argsort(-counts, kind='stable')[: _MAX_GUTTERS // 2]]
        places.append([edges[abs(cells - cell) <= 1].max() + _GUTTER * height for cell in usual])
    return [-place for place in places[0]] + places[1]


def _around(
    boxes: np.ndarray, is_prose: np.ndarray, members: np.ndarray, height: float
) -> np.ndarray:
    """The members from the first prose to the last, and those that adjoin them."""
    indices = np.flatnonzero(members)
    indices = indices[np.argsort(boxes[indices, 1])]
    gaps = boxes[indices[1:], 1] - np.maximum.accumulate(boxes[indices[:-1], 3])
    blocks = np.r_[0, gaps > 1.5 * height].cumsum()
    first, last = blocks[is_prose[indices]][[0, -1]]
    return np.isin(np.arange(len(boxes)), indices[(blocks >= first) & (blocks <= last)])


def _are_columns(
    boxes: np.ndarray, is_prose: np.ndarray, sides: list[np.ndarray], height: float
) -> bool:
    if min(side.sum() for side in sides) < _MIN_PROSE_LINES:
        return False
    lengths, middles = boxes[:, 2] - boxes[:, 0], (boxes[:, 1] + boxes[:, 3]) / 2
    shares = [np.average(is_prose[side], weights=lengths[side] + 1e-3) for side in sides]
    if min(shares) >= _MIN_PROSE_SHARE:
        return True
    other, prose = (middles[sides[index]] for index in np.argsort(shares))
    is_level = np.abs(other[:, None] - prose).min(axis=1) < _LEVEL * height
    return bool(max(shares) >= _MIN_PROSE_SHARE and is_level.mean() < _MIN_LEVEL_SHARE)


def _by_rows(boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The order, and the row of each box in that order.

    Each box continues the row whose last box it is level with, so rows may bend.
    """
    left, tops, _, bottoms = boxes.T
    heights = np.maximum(bottoms - tops, 1e-3)
    lasts, row_of = np.zeros((2, len(boxes)), int)
    starts: list[float] = []
    for box in np.argsort(left, kind='stable').tolist():
        ends = lasts[: len(starts)]
        shared = np.minimum(bottoms[ends], bottoms[box]) - np.maximum(tops[ends], tops[box])
        fit = shared / np.maximum(heights[ends], heights[box])
        row = fit.argmax() if starts else 0
        if not (
            starts
            and fit[row] > _OF_TALLER
            and shared[row] > _OF_LOWER * min(heights[ends[row]], heights[box])
        ):
            row = len(starts)
            starts.append(tops[box] + heights[box] / 2)
        lasts[row], row_of[box] = box, row
    order = np.lexsort((left, row_of, np.array(starts)[row_of]))
    return order, row_of[order]
