"""The pixels of the kernels on a map, grouped so that a sum for each kernel is one quick call."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from .decoding import Decoder
from .ribbon_labels import STRIDE

_MIN_PIXELS = 3


@dataclass(frozen=True)
class KernelPixels:
    """Groups of pixels, one after another, with the predictions at each. Points are x + iy.

    Attributes:
        counts: The pixels in each group.
        values: The probability.
    """

    counts: np.ndarray
    points: np.ndarray
    values: np.ndarray
    thicknesses: np.ndarray
    offsets: np.ndarray
    directions: np.ndarray

    @cached_property
    def firsts(self) -> np.ndarray:
        return self.counts.cumsum() - self.counts

    @cached_property
    def masses(self) -> np.ndarray:
        return np.add.reduceat(self.values, self.firsts).astype(float)

    def regrouped(self, indices: np.ndarray, counts: np.ndarray) -> KernelPixels:
        fields = (self.points, self.values, self.thicknesses, self.offsets, self.directions)
        return KernelPixels(counts, *(field[indices] for field in fields))

    def spread(self, by_group: np.ndarray) -> np.ndarray:
        """A value of each group at each of its pixels."""
        return by_group.astype(np.complex64).repeat(self.counts)

    def means(self, field: np.ndarray) -> np.ndarray:
        """For each group. Weighing by the probability places a centre between whole pixels."""
        return np.add.reduceat(self.values * field, self.firsts) / self.masses

    def extents(self, field: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each group, to the outer edges of its pixels."""
        field = np.ascontiguousarray(field)
        low, high = (end.reduceat(field, self.firsts) for end in (np.minimum, np.maximum))
        return low - 0.5, high + 0.5


def find_kernels(
    decoder: Decoder, values: np.ndarray, sizes: np.ndarray, directions: np.ndarray, top: int
) -> tuple[KernelPixels, np.ndarray]:
    """The kernels that score well enough on a map that starts at row `top`, and their scores."""
    places, counts = _pixels_by_region(values > decoder.mask_thr)
    found = values.take(places)
    scores = np.add.reduceat(found, counts.cumsum() - counts) / counts
    is_kept = (counts >= _MIN_PIXELS) & (scores >= decoder.min_text_score)
    kept = is_kept.repeat(counts)
    places, width = places[kept], values.shape[1]
    y = places // width
    x = places - y * width
    cells = y // STRIDE * sizes.shape[2] + x // STRIDE
    thicknesses, offsets = (np.exp(logs.take(cells).clip(-1, 8)) for logs in sizes)
    points = _as_complex(x, y) + np.complex64(0.5 + 1j * (top + 0.5))
    headings = _as_complex(*(plane.take(cells) for plane in directions))
    pixels = KernelPixels(counts[is_kept], points, found[kept], thicknesses, offsets, headings)
    return pixels, scores[is_kept]


def _pixels_by_region(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The flat indices of the mask's pixels, region by region, and the count in each region."""
    places = np.flatnonzero(mask)
    labels = cv2.connectedComponents(mask.view(np.uint8), connectivity=4)[1].take(places)
    # Sorting the runs of equal labels is far less work than sorting the pixels.
    starts = np.flatnonzero(np.diff(labels, prepend=0))
    order = np.argsort(labels[starts], kind='stable')
    starts, lengths = starts[order], np.diff(starts, append=len(places))[order]
    moves = (starts - (lengths.cumsum() - lengths)).repeat(lengths)
    counts = np.bincount(labels[starts].astype(int) - 1, lengths).astype(int)
    return places.take(np.arange(len(places)) + moves), counts


def _as_complex(real: np.ndarray, imaginary: np.ndarray) -> np.ndarray:
    both = np.empty(len(real), np.complex64)
    both.real, both.imag = real, imaginary
    return both
