"""Giving each word its line, and putting both in reading order. Points are x + iy."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely

from .instances import Instances
from .polygons import as_shapes
from .reading_order import direction_of, reading_order, skew_of
from .ribbon_decoding import LINES, WORDS, as_outlines, start_from_top_left
from .ribbons import Ribbons, sides_of, turned_round

# Between a word and its line.
_MAX_HEIGHT_RATIO = 4
# A word that is this many times longer than thick reads along its length, whatever its line does.
_LONG_ASPECT = 5
_UNCONFIRMED = 0.9


class Text(NamedTuple):
    """An image's text in reading order.

    Attributes:
        line_of: The index of each word's line, if the model finds lines.
        angle: The direction of most of the text, in degrees clockwise from upright.
    """

    words: Instances
    lines: Instances
    line_of: np.ndarray | None
    angle: float

    def of(self, unit: str) -> Instances:
        return self.lines if unit == 'line' else self.words


def arrange(
    found: Instances, size: tuple[int, int], has_lines: bool = True, score_thr: float = 0
) -> Text:
    """The threshold applies after the linking, so that it changes no outline."""
    if not has_lines:
        words = found.where(found.scores >= score_thr)
        angle = skew_of(words.outlines)
        words = words.take(reading_order(words.outlines, angle, joins=True))
        return Text(words, found.take(np.zeros(0, int)), None, angle)
    words, lines, line_of, places = _link(found, size)
    kept = np.flatnonzero(lines.scores >= score_thr)
    outlines = lines.take(kept).outlines
    angle = direction_of(outlines)
    kept = kept[reading_order(outlines, angle)]
    ranks = np.zeros(len(lines.scores), int)
    ranks[kept] = np.arange(len(kept))
    order = np.lexsort((places, ranks[line_of]))
    order = order[words.scores[order] >= score_thr]
    lines = replace(lines.take(kept), maps=np.zeros(len(kept), int))
    return Text(words.take(order), lines, ranks[line_of[order]], angle)


def _link(
    found: Instances, size: tuple[int, int]
) -> tuple[Instances, Instances, np.ndarray, np.ndarray]:
    """The words, the lines, and each word's line and place along it.

    A word outside all lines becomes one, and a line without words becomes a word. A word reads as
    its line does, a straight line grows to hold its words, and scores at least as well as they do.
    """
    words, lines = found.where(found.maps == WORDS), found.where(found.maps == LINES)
    if not found.outlines:
        return words, lines, np.zeros(0, int), np.zeros(0)
    ribbons = Ribbons(words.outlines) if words.outlines else None
    line_of = _owners(ribbons, lines.outlines) if ribbons else np.zeros(0, int)
    is_alone, wordless = line_of < 0, np.setdiff1d(np.arange(len(lines.outlines)), line_of)
    line_of[is_alone] = len(lines.outlines) + np.arange(is_alone.sum())
    words, lines = (
        Instances.join([words, _as_words(lines.take(wordless))]),
        Instances.join([lines, words.where(is_alone)]),
    )
    if ribbons is None or len(wordless):
        line_of, ribbons = np.r_[line_of, wordless], Ribbons(words.outlines)
    np.maximum.at(lines.scores, line_of, words.scores)
    places, headings = Ribbons(lines.outlines).locate(ribbons.middles, line_of)
    words = replace(words, outlines=_following(words.outlines, ribbons, headings))
    lines = replace(lines, outlines=_holding(lines.outlines, words.outlines, line_of, size))
    return words, lines, line_of, places.real


def _as_words(lines: Instances) -> Instances:
    """They score lower, as the word map has not confirmed them."""
    return Instances(lines.outlines, lines.scores * _UNCONFIRMED, np.full_like(lines.maps, WORDS))


def _owners(words: Ribbons, lines: list[np.ndarray]) -> np.ndarray:
    """The line that fits each word best, by its place and its height, or −1."""
    owners, centres = np.full(len(words.middles), -1), words.middles
    tree = shapely.STRtree(shapely.points(centres.real, centres.imag))
    line, word = tree.query(as_shapes(lines), 'intersects')
    if len(line):
        ribbons = Ribbons(lines)
        shifts = np.abs(ribbons.locate(centres[word], line)[0].imag) / ribbons.heights[line]
        ratios = np.abs(np.log(words.heights[word] / ribbons.heights[line]))
        worst_first = np.argsort(-shifts - ratios)
        worst_first = worst_first[ratios[worst_first] < np.log(_MAX_HEIGHT_RATIO)]
        owners[word[worst_first]] = line[worst_first]
    return owners


def _following(words: list[np.ndarray], ribbons: Ribbons, headings: np.ndarray) -> list[np.ndarray]:
    words = list(words)
    quads, corners = _quads(words)
    aspects = ribbons.lengths / ribbons.heights
    is_long = np.maximum(aspects, 1 / aspects) > _LONG_ASPECT
    corners = start_from_top_left(corners, headings[quads], is_long[quads])
    for index, quad in zip(quads.tolist(), corners, strict=True):
        words[index] = quad.view(np.float32).reshape(4, 2)
    for index in np.setdiff1d(np.arange(len(words)), quads).tolist():
        top, bottom = sides_of(words[index])
        if (np.diff(top + bottom)[len(top) // 2 - 1] * headings[index].conj()).real < 0:
            words[index] = turned_round(words[index])
    return words


def _holding(
    lines: list[np.ndarray], words: list[np.ndarray], line_of: np.ndarray, size: tuple[int, int]
) -> list[np.ndarray]:
    """Move each side of the straight lines out to their words."""
    points = np.concatenate([*words, *lines]).view(np.complex64)[:, 0]
    owners = np.r_[line_of, : len(lines)].repeat([len(each) for each in (*words, *lines)])
    quads, corners = _quads(lines)
    axes = np.ones(len(lines), complex)
    axes[quads] = np.exp(1j * np.angle(corners @ [-1, 1, 1, -1]))
    turned = (points * axes.conj()[owners]).view(float).reshape(-1, 2)
    low, high = np.full((len(lines), 2), np.inf), np.full((len(lines), 2), -np.inf)
    np.minimum.at(low, owners, turned)
    np.maximum.at(high, owners, turned)
    (left, top), (right, bottom) = low.T, high.T
    boxes = np.stack([left + 1j * top, right + 1j * top, right + 1j * bottom, left + 1j * bottom])
    grown, lines = as_outlines((boxes * axes).T, size), list(lines)
    for index in quads.tolist():
        lines[index] = grown[index]
    return lines


def _quads(outlines: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The indices of the straight texts, and their corners, (N, 4)."""
    indices = np.flatnonzero([len(outline) == 4 for outline in outlines])
    corners = np.array([outlines[index] for index in indices.tolist()], np.float32)
    return indices, corners.reshape(-1, 8).view(np.complex64)
