"""One pass over an image of any size, a row of tiles at a time."""

from collections.abc import Callable, Iterator, Sequence

import cv2
import numpy as np

from ..geometry.instances import Instances
from ..geometry.ribbon_decoding import Maps, decode
from ..geometry.ribbon_labels import STRIDE
from ..model_info import ModelInfo

type Predict = Callable[[np.ndarray], Sequence[np.ndarray]]

MAX_WHOLE_PIXELS = 2048 * 2048
# A tile is its core and a margin of context on each side; both keep the network's grid of 32.
_CORE, _MARGIN = 1088, 64
# Kernels are kept for the next row of tiles up to this height, which bounds the memory.
_MAX_HELD_ROWS = 4 * _CORE
_BLANK_RANGE = 8
# The channels and the stride of the line branch's outputs.
_LINE_OUTPUTS = [(1, 1), (6, STRIDE)]


def run_pass(predict: Predict, info: ModelInfo, pixels: np.ndarray) -> Instances:
    """The tiles' maps are joined before decoding, so a word across a seam is one region."""
    height, width = pixels.shape[:2]
    if height * width <= MAX_WHOLE_PIXELS:
        return decode(info.decoder, Maps.of(predict(pixels)))
    found, held, bottom = [], None, 0
    for band in _bands(predict, info, pixels):
        bottom += band.probability.shape[1]
        maps = band if held is None else _stacked(held, band)
        rows = maps.probability.shape[1]
        may_go_on = bottom < height and rows <= _MAX_HELD_ROWS
        held = _cut_unfinished(maps, info.decoder.mask_thr) if may_go_on else None
        found.append(decode(info.decoder, maps, top=bottom - rows, height=height))
    return Instances.join(found)


def _bands(predict: Predict, info: ModelInfo, pixels: np.ndarray) -> Iterator[Maps]:
    """The maps of each row of tiles."""
    height, width = pixels.shape[:2]
    outputs = [(info.layout.count, 1), *_LINE_OUTPUTS * info.lines]
    for top in range(0, height, _CORE):
        rows, above = min(_CORE, height - top), min(top, _MARGIN)
        bands = [np.zeros((n, -(-rows // s), -(-width // s)), np.float32) for n, s in outputs]
        for left in range(0, width, _CORE):
            before = min(left, _MARGIN)
            tile = pixels[
                top - above : top + _CORE + _MARGIN, left - before : left + _CORE + _MARGIN
            ]
            if _is_blank(tile):
                continue
            for band, output, (_, stride) in zip(bands, predict(tile), outputs, strict=True):
                y, x, start, side = (n // stride for n in (above, before, left, _CORE))
                band[:, :, start : start + side] = output[:, y : y + side, x : x + side]
        yield Maps.of(bands)


def _is_blank(tile: np.ndarray) -> bool:
    return bool((tile.max(axis=0).max(axis=0) - tile.min(axis=0).min(axis=0) < _BLANK_RANGE).all())


def _stacked(upper: Maps, lower: Maps) -> Maps:
    pairs = zip(upper, lower, strict=True)
    return Maps(*(np.hstack([a, b]) for a, b in pairs if a is not None and b is not None))


def _cut_unfinished(maps: Maps, threshold: float) -> Maps:
    """Erase the regions that reach the last row, and return the rows that held them."""
    probability, geometry = maps
    masks = np.zeros(probability.shape, bool)
    for values, mask in zip(probability, masks, strict=True):
        if (values[-1] > threshold).any():
            count, labels = cv2.connectedComponents((values > threshold).view(np.uint8))
            is_open = np.zeros(count, bool)
            is_open[labels[-1][labels[-1] > 0]] = True
            mask[:] = is_open[labels]
    cell = np.flatnonzero(masks.any(axis=(0, 2))).min(initial=probability.shape[1]) // STRIDE
    held = probability[:, cell * STRIDE :] * masks[:, cell * STRIDE :]
    probability[masks] = 0
    return Maps(held, None if geometry is None else geometry[:, cell:])
