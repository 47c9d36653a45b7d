"""Texts as ribbons: rows of rungs from the top edge to the bottom edge. Points are x + iy.

An ordered polygon is a ribbon already: its first half runs along the top of the text in the
reading direction, and its second half returns along the bottom.
"""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

_TINY = 1e-3
# What an end of a polygon costs, in radians by which its two corners miss a half turn.
_LONG_END_COST, _UNEVEN_SIDES_COST, _REORDERING_COST = 6, 2, 0.7


class Ribbons:
    """One or more ordered polygons in flat arrays, as NumPy's overhead outweighs its work on one.

    Attributes:
        lengths, heights: Of each ribbon, along and across it.
        owners, headings, local_heights: Of each piece between two rungs: its ribbon, its
            direction as a unit number, and its height.
    """

    def __init__(self, polygons: Sequence[np.ndarray]) -> None:
        points = np.concatenate(polygons, axis=None).astype(np.float64).view(complex)
        counts = np.array([polygon.size // 4 for polygon in polygons])
        self._lasts = counts.cumsum() - 1
        self._firsts = self._lasts - counts + 1
        ribbon = self._ribbon = np.repeat(np.arange(len(counts)), counts)
        rungs = np.arange(len(ribbon))
        tops = self._tops = points[rungs + self._firsts[ribbon]]
        bottoms = self._bottoms = points[(2 * self._lasts + 1 + self._firsts)[ribbon] - rungs]

        steps = np.diff(tops + bottoms) / 2
        spans = np.maximum(np.abs(steps), _TINY)
        self._along = np.concatenate([[0], spans.cumsum()])
        pieces = self._pieces = np.flatnonzero(ribbon[1:] == ribbon[:-1])
        self.owners, self.headings = ribbon[pieces], (steps / spans)[pieces]
        across = ((bottoms - tops)[pieces] + (bottoms - tops)[pieces + 1]) / 2
        self.local_heights = np.abs((across * self.headings.conj()).imag).clip(_TINY)
        self.lengths = self._along[self._lasts] - self._along[self._firsts]
        self.heights = np.bincount(self.owners, self.local_heights * spans[pieces]) / self.lengths

    @cached_property
    def middles(self) -> np.ndarray:
        """The point halfway along each ribbon's centre line."""
        halfway = self._along[self._firsts] + self.lengths / 2
        return np.interp(halfway, self._along, (self._tops + self._bottoms) / 2)

    @cached_property
    def directions(self) -> np.ndarray:
        """From each ribbon's start to its end, as a unit number."""
        line = self._tops + self._bottoms
        return np.exp(1j * np.angle(line[self._lasts] - line[self._firsts]))

    def locate(self, points: np.ndarray, ribbons: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each point and a ribbon of its own: its place, along + i·across, and the heading."""
        line, counts = (self._tops + self._bottoms) / 2, (self._lasts - self._firsts)[ribbons, None]
        # Shorter ribbons repeat their last piece.
        rungs = self._firsts[ribbons, None] + np.minimum(np.arange(counts.max()), counts - 1)
        headings = self.headings[rungs - ribbons[:, None]]
        local = (points[:, None] - line[rungs]) * headings.conj()
        spans = self._along[rungs + 1] - self._along[rungs]
        nearest = np.arange(len(points)), np.abs(local - local.real.clip(0, spans)).argmin(axis=1)
        along = self._along[rungs[nearest]] - self._along[self._firsts[ribbons]]
        return along + local[nearest], headings[nearest]

    def inset(self, at_ends: np.ndarray, at_sides: np.ndarray) -> np.ndarray:
        """The pieces, (pieces, 4, 2), shrunk by these distances, or grown by negative ones."""
        ribbon, along = self._ribbon, self._along
        starts, ends = along[self._firsts] + at_ends, along[self._lasts] - at_ends
        places = along.clip(starts[ribbon], ends[ribbon])
        places[self._firsts], places[self._lasts] = starts, ends
        before = (along.searchsorted(places) - 1).clip(
            self._firsts[ribbon], self._lasts[ribbon] - 1
        )
        shares = (places - along[before]) / (along[before + 1] - along[before])
        # Beyond its ends a ribbon goes on straight, as a taper would soon cross itself.
        within = shares.clip(0, 1)
        tops, bottoms = self._tops[before], self._bottoms[before]
        top_steps, bottom_steps = self._tops[before + 1] - tops, self._bottoms[before + 1] - bottoms
        beyond = (shares - within) * (top_steps + bottom_steps) / 2
        tops, bottoms = tops + within * top_steps + beyond, bottoms + within * bottom_steps + beyond
        inwards = (bottoms - tops) * (at_sides / self.heights)[ribbon]
        tops, bottoms, left = tops + inwards, bottoms - inwards, self._pieces
        corners = np.stack([tops[left], tops[left + 1], bottoms[left + 1], bottoms[left]], axis=1)
        return corners.view(np.float64).reshape(-1, 4, 2)


def as_ribbon(outline: np.ndarray) -> np.ndarray:
    """Any valid outline, (points, 2), as a clockwise ordered polygon that may read either way."""
    if len(outline) < 4:
        outline = cv2.boxPoints(cv2.minAreaRect(outline))
    if cv2.contourArea(outline, oriented=True) < 0:
        outline = outline[::-1]
    points = np.ascontiguousarray(outline, np.float64).view(complex)[:, 0]
    start, end = _end_edges(points)
    points = np.roll(points, -start - 1)
    count = (end - start) % len(points)
    top, bottom = points[:count], points[count:][::-1]
    if len(top) != len(bottom):
        count = max(len(top), len(bottom))
        top, bottom = resample(top, count), resample(bottom, count)
    return polygon_of(top, bottom)


def _end_edges(points: np.ndarray) -> tuple[int, int]:
    """The two short edges at which the outline turns back, with sides of like length between."""
    count = len(points)
    edges = np.roll(points, -1) - points
    lengths = np.abs(edges) / np.abs(edges).sum()
    if count == 4:
        return (3, 1) if lengths[0] + lengths[2] >= 0.5 else (0, 2)
    turns = np.angle(edges * np.roll(edges, 1).conj())
    costs = np.abs(turns + np.roll(turns, -1) - np.pi) + _LONG_END_COST * lengths
    middles = lengths.cumsum() - lengths / 2
    uneven = np.abs(2 * np.abs(middles[:, None] - middles) - 1)
    pairs = costs[:, None] + costs + _UNEVEN_SIDES_COST * uneven
    if count % 2 == 0:
        pairs[count - 1, count // 2 - 1] -= _REORDERING_COST
    apart = (np.arange(count)[:, None] - np.arange(count)) % count
    pairs[(apart < 2) | (apart > count - 2)] = np.inf
    return divmod(int(pairs.argmin()), count)


def sides_of(polygon: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The top and the bottom of an ordered polygon, both in the reading direction."""
    points = np.ascontiguousarray(polygon, np.float64).ravel().view(complex)
    return points[: len(points) // 2], points[len(points) // 2 :][::-1]


def polygon_of(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.concatenate([top, bottom[::-1]]).astype(np.complex64).view(np.float32).reshape(-1, 2)


def turned_round(polygon: np.ndarray) -> np.ndarray:
    """The same text, read from its other end."""
    return np.roll(polygon, len(polygon) // 2, axis=0)


def distances_along(line: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.abs(np.diff(line)).cumsum()])


def resample(line: np.ndarray, count: int) -> np.ndarray:
    along = distances_along(line)
    return np.interp(np.linspace(0, along[-1], count), along, line)
