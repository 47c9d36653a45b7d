"""Detecting text in an image of any size, one row of tiles at a time."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np

from ..geometry.decoding import Decoder
from ..geometry.instances import Instances

Network = Callable[[np.ndarray], np.ndarray]

_MAX_WHOLE_PIXELS = 2048 * 2048
# A tile is its core and a margin of context on each side; both keep the network's grid of 32.
_CORE, _MARGIN = 1088, 64
# Kernels are held back for the next row of tiles up to this height, which bounds the memory.
_MAX_HELD_ROWS = 4 * _CORE
_BLANK_RANGE = 8


def find_text(network: Network, decoder: Decoder, pixels: np.ndarray, map_count: int) -> Instances:
    """The tiles' maps are joined before decoding, so a word across a seam is one region."""
    height, width = pixels.shape[:2]
    if height * width <= _MAX_WHOLE_PIXELS:
        return decoder(network(pixels))
    found, held, bottom = [], None, 0
    for band in _bands(network, pixels, map_count):
        bottom += band.shape[1]
        maps = band if held is None else np.concatenate([held, band], axis=1)
        may_go_on = bottom < height and maps.shape[1] <= _MAX_HELD_ROWS
        held = _cut_unfinished(maps, decoder.mask_thr) if may_go_on else None
        found.append(decoder(maps, top=bottom - maps.shape[1], height=height))
    return Instances.join(found)


def _bands(network: Network, pixels: np.ndarray, map_count: int) -> Iterator[np.ndarray]:
    """P, (maps, rows, W), for each row of tiles."""
    height, width = pixels.shape[:2]
    for top in range(0, height, _CORE):
        band = np.zeros((map_count, min(_CORE, height - top), width), np.float32)
        for left in range(0, width, _CORE):
            above, before = min(top, _MARGIN), min(left, _MARGIN)
            tile = pixels[
                top - above : top + _CORE + _MARGIN, left - before : left + _CORE + _MARGIN
            ]
            if not _is_blank(tile):
                core = network(tile)[:, above : above + _CORE, before : before + _CORE]
                band[:, :, left : left + _CORE] = core
        yield band


def _is_blank(tile: np.ndarray) -> bool:
    return bool((tile.max(axis=0).max(axis=0) - tile.min(axis=0).min(axis=0) < _BLANK_RANGE).all())


def _cut_unfinished(maps: np.ndarray, threshold: float) -> np.ndarray:
    """Erase the regions that reach the last row, and return the rows that held them."""
    masks = np.zeros(maps.shape, bool)
    for values, mask in zip(maps, masks, strict=True):
        if (values[-1] > threshold).any():
            count, labels = cv2.connectedComponents((values > threshold).view(np.uint8))
            is_open = np.zeros(count, bool)
            is_open[labels[-1][labels[-1] > 0]] = True
            mask[:] = is_open[labels]
    first = np.flatnonzero(masks.any(axis=(0, 2))).min(initial=maps.shape[1])
    held = maps[:, first:] * masks[:, first:]
    maps[masks] = 0
    return held
