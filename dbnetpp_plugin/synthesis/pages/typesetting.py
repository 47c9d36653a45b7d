"""Setting a run of words on one baseline, with the exact box of each word.

Glyphs are rendered once, at a few master sizes, and a whole run is then resized. That is several
times faster than rendering each word, and it allows any size, width and letter spacing.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw

from ..fonts import Face
from ..scripts import RIGHT_TO_LEFT, UNSHAPED, UNSPACED

Colour = tuple[int, int, int]

# In font sizes.
_MARGIN, _X_HEIGHT, _MIN_WIDTH, _MAX_WORD_GAP, _LINE_BREAK_GAP = 0.06, 0.48, 0.3, 0.85, 1.2
_DOT = np.array([[60, 200, 200, 60], [200, 255, 255, 200], [200, 255, 255, 200], [0, 90, 90, 0]])
_MAX_CACHED_GLYPHS = 3000
_CLUSTER = re.compile('.[\u0e31\u0e33-\u0e3a\u0e47-\u0e4e]*')  # a character and its Thai marks
_UPRIGHT_IN_COLUMNS = re.compile('[\u3041-\u30fa\u4e00-\u9fff\uac00-\ud7a3]')


class _Glyph(NamedTuple):
    ink: np.ndarray
    left: int
    top: int
    advance: float


class _Glyphs(dict[str, _Glyph]):
    """Characters, or whole words of a script that needs shaping, rendered on first use."""

    def __init__(self, face: Face, size: int, shaped: bool, dotted: bool, vertical: bool) -> None:
        self.face, self.size = face, size
        self.shaped, self.dotted, self.vertical = shaped, dotted, vertical

    def __missing__(self, text: str) -> _Glyph:
        if len(self) > _MAX_CACHED_GLYPHS:
            self.clear()
        glyph = self._render(text)
        if self.dotted:
            ink, step = np.kron(glyph.ink > 0, _DOT).astype(np.uint8), len(_DOT)
            glyph = _Glyph(ink, glyph.left * step, glyph.top * step, glyph.advance * step)
        self[text] = self._for_column(text, glyph) if self.vertical else glyph
        return self[text]

    def _render(self, text: str) -> _Glyph:
        font, mode = self.face.at(self.size, self.shaped), '1' if self.dotted else 'L'
        left, top, right, bottom = map(int, font.getbbox(text, mode, anchor='ls'))
        image = Image.new('L', (right - left + 1, bottom - top + 1))
        draw = ImageDraw.Draw(image)
        draw.fontmode = mode
        draw.text((-left, -top), text, 255, font, anchor='ls')
        ink = np.asarray(image)
        x, y, width, height = cv2.boundingRect((ink > 24).view(np.uint8))
        return _Glyph(ink[y : y + height, x : x + width], left + x, top + y, font.getlength(text))

    def _for_column(self, text: str, glyph: _Glyph) -> _Glyph:
        """A column is set as a row of glyphs that lie on their sides, and is then rotated."""
        if text in '、。，':
            return glyph._replace(top=glyph.top - round(0.6 * self.size))
        if not _UPRIGHT_IN_COLUMNS.match(text):
            return glyph
        height, width = glyph.ink.shape
        left, top = (self.size - height) // 2, round(-0.38 * self.size - width / 2)
        return _Glyph(np.rot90(glyph.ink), left, top, self.size)


_glyphs = lru_cache(768)(_Glyphs)


@dataclass(frozen=True)
class Style:
    face: Face
    size: float
    colour: Colour
    script: str = 'latin'
    case: str = ''  # 'upper' or 'title' changes the text
    stretch: float = 1
    tracking: float = 0  # in font sizes, as `jitter` is
    spacing: float = 1  # of words, in the font's spaces
    jitter: float = 0  # of each glyph's baseline
    gain: float = 1  # over 1 darkens thin strokes
    dots: int = 0  # per font size, for a dot-matrix printer
    hinted: bool = False  # rendered at its own size, as on a screen
    vertical: bool = False

    @cached_property
    def glyphs(self) -> _Glyphs:
        master = 32 if self.size <= 26 else 64 if self.size <= 64 else 128
        size = self.dots or (round(self.size) if self.hinted else master)
        return _glyphs(self.face, size, self.script not in UNSHAPED, self.dots > 0, self.vertical)

    @cached_property
    def scale(self) -> float:
        """From the glyphs' pixels to the page's."""
        master = self.glyphs.size * (len(_DOT) if self.dots else 1)
        if self.face.style == 'hand' and self.script == 'latin':  # these vary widely in size
            return 0.75 * self.size / max(len(self.glyphs['H'].ink), 0.4 * master)
        return 1 if self.hinted and not self.dots else self.size / master

    @cached_property
    def letter_gap(self) -> float:
        return self.tracking * self.size if self.script in UNSHAPED else 0

    @cached_property
    def space(self) -> float:
        space = self.glyphs[' '].advance * self.scale
        if self.face.style != 'mono':
            space = min(max(space * self.spacing, 0.22 * self.size), 0.7 * self.size)
        return space * self.stretch + 1.5 * max(self.letter_gap, 0)

    @property
    def line_break_gap(self) -> float:
        """Words that are further apart than this belong to different lines."""
        return 1.6 * self.space if self.face.style == 'mono' else _LINE_BREAK_GAP * self.size

    def prepare(self, text: str) -> str:
        return self.face.covered(getattr(text, self.case)() if self.case else text)

    def units(self, word: str) -> list[str]:
        if self.script in UNSHAPED or word.isascii():
            return list(word)
        return _CLUSTER.findall(word) if self.script == 'thai' else [word]

    def width(self, text: str) -> float:
        """Of text that `prepare` has returned."""
        words, glyphs = text.split(), self.glyphs
        units = [unit for word in words for unit in self.units(word)]
        advance = sum([glyphs[unit].advance for unit in units]) * self.scale * self.stretch
        return advance + len(units) * self.letter_gap + max(len(words) - 1, 0) * self.space

    def wrap(self, text: str, width: float) -> Iterator[str]:
        """Rows that fit `width`. A word that is wider than a row is left out."""
        row, used = '', 0.0
        for word in self.prepare(text).split():
            gap = ' '
            for piece in self.units(word) if self.script in UNSPACED else [word]:
                if (needed := self.width(piece)) > width:
                    continue
                used += needed + self.space * bool(row and gap)
                if used > width:
                    yield row
                    row, used = '', needed
                row, gap = row + gap + piece if row else piece, ''
        if row:
            yield row

    def fit(self, text: str, width: float) -> str:
        return next(self.wrap(text, width), '')


class Run(NamedTuple):
    """Positions are relative to the start of the baseline."""

    ink: np.ndarray
    left: float
    top: float
    width: float
    words: list[str]
    boxes: np.ndarray  # left, top, right, bottom


def set_run(rng: np.random.Generator, text: str, style: Style, justify: float = 0) -> Run | None:
    """`justify` is a width to fill by widening the spaces. Text without ink gives None."""
    words, space = text.split(), style.space
    if justify and len(words) > 1:
        wider = space + (justify - style.width(text)) / (len(words) - 1)
        space = wider if wider < _MAX_WORD_GAP * style.size else space
    if style.script in RIGHT_TO_LEFT and not text.isascii():
        words.reverse()
    scale = np.array([style.scale * style.stretch, style.scale])
    shifts = rng.normal(0, style.jitter * style.size / scale[1], len(text)).round().astype(int)
    placed, inked, extents = [], [], []
    pen, letter_gap, shift = 0.0, style.letter_gap / scale[0], iter(shifts.tolist())
    for word in words:
        boxes = []
        for unit in style.units(word):
            ink, left, top, advance = style.glyphs[unit]
            if ink.size:
                x, y = round(pen) + left, top + next(shift)
                boxes.append((x, y, x + ink.shape[1], y + ink.shape[0]))
                placed.append((ink, boxes[-1]))
            pen += advance + letter_gap
        pen += space / scale[0]
        if boxes:
            lefts, tops, rights, bottoms = zip(*boxes, strict=True)
            extents.append((min(lefts), min(tops), max(rights), max(bottoms)))
            inked.append(word)
    if not inked:
        return None
    corners = np.array(extents).reshape(-1, 2)
    origin, end = corners.min(axis=0), corners.max(axis=0)
    ink = _compose(placed, origin, end)
    shape = np.maximum(1, ((end - origin) * scale).round()).astype(int)
    if tuple(shape) != ink.shape[::-1]:
        ink = cv2.resize(ink, shape.tolist(), interpolation=cv2.INTER_AREA)
    if style.gain != 1:
        ink = cv2.convertScaleAbs(ink, alpha=style.gain)
    start = origin * scale
    corners = (corners - origin) * shape / (end - origin) + start
    word_boxes = _with_margins(corners.reshape(-1, 4), style.size)
    return Run(ink, start[0], start[1], pen * scale[0] - space, inked, word_boxes)


def _compose(
    placed: list[tuple[np.ndarray, tuple[int, int, int, int]]], origin: np.ndarray, end: np.ndarray
) -> np.ndarray:
    strip, (x, y) = np.zeros((end - origin)[::-1], np.uint8), origin.tolist()
    for ink, (left, top, right, bottom) in placed:
        window = strip[top - y : bottom - y, left - x : right - x]
        np.maximum(window, ink, out=window)
    return strip


def _with_margins(ink_boxes: np.ndarray, size: float) -> np.ndarray:
    left, top, right, bottom = ink_boxes.T
    margin = _MARGIN * size
    side = np.maximum(margin, (_MIN_WIDTH * size - right + left) / 2)
    top, bottom = np.minimum(top, -_X_HEIGHT * size), np.maximum(bottom, 0)
    return np.array([left - side, top - margin, right + side, bottom + margin]).T
