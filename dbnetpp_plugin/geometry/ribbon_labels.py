"""The labels of a model with a line branch: words, lines, their sizes and their direction.

They depart from DB's, because such a model learns how far to grow a kernel, and because a page
has hundreds of words. A kernel keeps at least 40% of its text's thickness and never vanishes, and
everything is painted as four-sided pieces, to the nearest pixel.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from .labels import (
    BORDER,
    BORDER_PEAK,
    COVERAGE,
    KERNEL,
    KERNEL_MASK,
    SMALLNESS,
    LabelSettings,
    mask_out,
    smallness_of,
)
from .polygons import FRACTION_BITS, as_points, fill, for_opencv, repair_all, split
from .ribbons import Ribbons, as_ribbon

# The planes that follow DB's five, and the values of the first.
LINE, CELLS = 5, 6
UNKNOWN, BACKGROUND, LINE_KERNEL = range(3)
# Sizes and directions are predicted once for each cell of this side.
STRIDE = 4
# The values of a cell. Words and lines each have the number of cells that share the text's
# weight (0 for no text), its thickness, and the offset by which its kernel was shrunk.
WORD_CELL, LINE_CELL, ANGLE, HAS_ANGLE = slice(0, 3), slice(3, 6), 6, 7
# Sizes are stored as logarithms, counting from SMALLEST_SIZE.
STEPS_PER_DOUBLING, SMALLEST_SIZE = 20, 0.5
STEPS_PER_TURN = 256

_MAX_OFFSET_SHARE = 0.3
_MIN_KERNEL_SIDE = 2.5


class Lines(NamedTuple):
    """An image's line labels, in three arrays that are quick to copy and to warp."""

    points: np.ndarray
    counts: np.ndarray
    ignored: np.ndarray

    @staticmethod
    def of(polygons: Sequence[Sequence[float] | np.ndarray], ignored: Sequence[bool]) -> Lines:
        points = as_points(np.concatenate([[], *polygons], axis=None))
        counts = np.array([np.size(polygon) // 2 for polygon in polygons], int)
        return Lines(points, counts, np.array(ignored, bool))

    @property
    def polygons(self) -> list[np.ndarray]:
        return split(self.points, self.counts.cumsum())


def kernel_offsets(heights: np.ndarray, lengths: np.ndarray, shrink_ratio: float) -> np.ndarray:
    """DB's offset for a rectangle, but for long ones, of which it would leave a thread."""
    offsets = (1 - shrink_ratio**2) * heights * lengths / (2 * (heights + lengths))
    return np.minimum(offsets, _MAX_OFFSET_SHARE * np.minimum(heights, lengths))


def draw_ribbon_labels(
    size: tuple[int, int],
    words: Sequence[np.ndarray],
    ignored: Sequence[bool],
    lines: Lines | None,
    ordered: bool,
    settings: LabelSettings,
) -> np.ndarray:
    """Draw one image's labels; without `lines` they are unknown.

    Returns:
        uint8, (7, H, W): the planes of `draw_labels`, LINE, and CELLS, in which each block of
        STRIDE × STRIDE pixels lists its cell's values row by row.
    """
    maps = np.zeros((CELLS + 1, *size), np.uint8)
    rows, columns = size[0] // STRIDE, size[1] // STRIDE
    cells = np.zeros((rows, columns, STRIDE**2), np.uint8)
    maps[KERNEL_MASK] = 1
    if texts := _usable(words, ignored, ordered, settings, maps[KERNEL_MASK]):
        ribbons = Ribbons(texts)
        offsets = kernel_offsets(ribbons.heights, ribbons.lengths, settings.shrink_ratio)
        pieces = _draw_kernels(maps[KERNEL], cells[..., WORD_CELL], ribbons, offsets)
        _draw_surroundings(maps, ribbons, offsets, texts)
        if ordered:
            angles = np.rint(np.angle(ribbons.headings) * STEPS_PER_TURN / (2 * np.pi))
            cells[..., ANGLE] = (angles % STEPS_PER_TURN).astype(np.uint8)[pieces]
            cells[..., HAS_ANGLE] = pieces >= 0
    if lines is not None:
        known = maps[KERNEL_MASK].copy()
        if texts := _usable(lines.polygons, lines.ignored.tolist(), ordered, settings, known):
            ribbons = Ribbons(texts)
            offsets = kernel_offsets(ribbons.heights, ribbons.lengths, settings.shrink_ratio)
            _draw_kernels(maps[LINE], cells[..., LINE_CELL], ribbons, offsets)
        maps[LINE] += BACKGROUND
        maps[LINE] *= known
    # A block's row moves as one number, which is several times faster.
    blocks = cells.view(np.uint32).transpose(0, 2, 1).copy().view(np.uint8)
    maps[CELLS, : STRIDE * rows, : STRIDE * columns] = blocks.reshape(STRIDE * rows, -1)
    return maps


def _usable(
    polygons: Sequence[np.ndarray],
    ignored: Sequence[bool],
    ordered: bool,
    settings: LabelSettings,
    mask: np.ndarray,
) -> list[np.ndarray]:
    """The ordered polygons of the texts to learn. The others are cleared from the mask."""
    texts, doubtful = [], []
    for polygon, dont_care in zip(polygons, ignored, strict=True):
        if dont_care and polygon.size > 8 and np.isfinite(polygon).all():
            # The hull of a curved text would hide what lies inside its bend.
            fill(mask, as_points(polygon), 0)
        elif dont_care:
            mask_out(mask, as_points(polygon))
        elif ordered and polygon.size >= 8 and polygon.size % 4 == 0:
            texts.append(polygon)
        else:
            doubtful.append(as_points(polygon))
    for points, outline in zip(doubtful, repair_all(doubtful) if doubtful else (), strict=True):
        if outline is None:
            mask_out(mask, points)
        else:
            texts.append(as_ribbon(outline))
    if not texts:
        return []
    is_legible = (Ribbons(texts).heights >= settings.min_sidelength).tolist()
    for text in (text for text, legible in zip(texts, is_legible, strict=True) if not legible):
        mask_out(mask, as_points(text))
    return [text for text, legible in zip(texts, is_legible, strict=True) if legible]


def _draw_kernels(
    plane: np.ndarray, cells: np.ndarray, ribbons: Ribbons, offsets: np.ndarray
) -> np.ndarray:
    """Fill the kernels and the cells that they touch. Returns each cell's piece, or −1."""
    # OpenCV also paints the pixels that an edge passes through, hence half a pixel more.
    insets = (
        np.minimum(np.minimum(offsets, (sides - _MIN_KERNEL_SIDE).clip(0) / 2) + 0.5, sides / 2)
        for sides in (ribbons.lengths, ribbons.heights)
    )
    corners = ribbons.inset(*insets)
    _paint(plane, for_opencv(corners), [1] * len(corners))
    pieces = np.full(cells.shape[:2], -1, np.int32)
    _paint(pieces, for_opencv(corners / STRIDE), range(len(corners)))
    owners = ribbons.owners
    counts = np.bincount(owners[pieces[pieces >= 0]], minlength=len(offsets))
    thicknesses = np.minimum(ribbons.local_heights, ribbons.lengths[owners])
    sizes = np.stack([counts[owners], thicknesses, offsets[owners]], axis=1).clip(SMALLEST_SIZE)
    # The last row stays empty, for the cells without a piece.
    codes = np.zeros((len(owners) + 1, 3), np.uint8)
    codes[:-1] = np.rint(STEPS_PER_DOUBLING * np.log2(sizes / SMALLEST_SIZE)).clip(1, 255)
    cells[:] = codes.take(pieces, axis=0)
    return pieces


def _draw_surroundings(
    maps: np.ndarray, ribbons: Ribbons, offsets: np.ndarray, texts: Sequence[np.ndarray]
) -> None:
    """BORDER, COVERAGE (which counts only to 2) and SMALLNESS."""
    areas = ribbons.heights * ribbons.lengths
    order = np.argsort(-areas[ribbons.owners], kind='stable')
    owners = ribbons.owners[order]
    corners = for_opencv(ribbons.inset(0.5 - offsets, 0.5 - offsets)[order])
    names, half_pixels = 1 + np.arange(len(areas)) % 255, np.rint(2 * offsets).clip(1, 255)
    values = np.stack([names, smallness_of(areas), half_pixels], axis=1)[owners]
    smallest, largest = np.zeros((*maps.shape[1:], 3), np.uint8), np.zeros_like(maps[0])
    _paint(smallest, corners, values.tolist())
    _paint(largest, corners[::-1], names[owners[::-1]].tolist())
    name, maps[SMALLNESS], reach = cv2.split(smallest)
    is_near = (name > 0).view(np.uint8)
    np.add(is_near, (name != largest).view(np.uint8), out=maps[COVERAGE])

    points = for_opencv(np.concatenate(texts, axis=None).reshape(-1, 2))
    rings = split(points, np.cumsum([text.size // 2 for text in texts]))
    off_outline = np.ones_like(largest)
    cv2.polylines(off_outline, rings, True, (0,), shift=FRACTION_BITS)
    distance = cv2.distanceTransform(off_outline, cv2.DIST_L1, 3, dstType=cv2.CV_8U)
    border = BORDER_PEAK - cv2.divide(distance, reach, scale=2 * BORDER_PEAK)
    np.multiply(border, (is_near > maps[KERNEL]).view(np.uint8), out=maps[BORDER])


def _paint(canvas: np.ndarray, pieces: np.ndarray, values: Sequence) -> None:
    for corners, value in zip(pieces, values, strict=True):
        cv2.fillConvexPoly(canvas, corners, value, cv2.LINE_8, FRACTION_BITS)
