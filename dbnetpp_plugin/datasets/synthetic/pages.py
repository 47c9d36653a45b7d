"""Scanned pages: paragraphs, forms and tables in small print."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import SupportsIndex

import cv2
import numpy as np

from .fonts import Face, Font, pick_face
from .scanning import SUPERSAMPLING, scan
from .words import Sheet, Word, random_case, random_word, width_of

# The body's font size, in pixels of the finished page.
_BODY_SIZES = (9, 20)


def draw_page(
    rng: np.random.Generator, faces: Sequence[Face], size: int
) -> tuple[np.ndarray, list[Word]]:
    page = _Page(rng, faces, size * SUPERSAMPLING)
    blocks = (page.heading, page.paragraph, page.fields, page.table, page.clutter)
    while page.has_room():
        blocks[rng.choice(len(blocks), p=(0.14, 0.2, 0.36, 0.14, 0.16))]()
        page.y += page.em * rng.exponential(0.8)
    ink, words = np.array(page.sheet.image), page.sheet.words
    if rng.random() < 0.5:
        words += page.number_the_margin(ink)
    return scan(rng, ink, words)


@dataclass(frozen=True)
class _Style:
    font: Font
    case: str
    figures: float
    gap: float
    tracking: float
    ink: int = 255


class _Page:
    """Each block fills the page's width from `y` down."""

    def __init__(self, rng: np.random.Generator, faces: Sequence[Face], side: int) -> None:
        self.rng, self.faces, self.side = rng, faces, side
        self.sheet = Sheet(side, side)
        self.em = SUPERSAMPLING * float(np.exp(rng.uniform(*np.log(_BODY_SIZES))))
        self.left, self.right = side * rng.uniform(0.02, 0.1), side * 0.9
        self.y = side * rng.uniform(0.01, 0.08)
        self.rule_width = int(rng.integers(1, 5))
        typewriters = [face for face in faces if face.style == 'mono'] or faces
        self.printed = pick_face(rng, typewriters if rng.random() < 0.15 else faces)
        self.filled_in = pick_face(rng, typewriters if rng.random() < 0.4 else faces)

    def has_room(self, height: float = 0) -> bool:
        return self.y + max(height, 2.5 * self.em) < self.side

    def heading(self) -> None:
        rng = self.rng
        style = self._style(pick_face(rng, self.faces), float(np.exp(rng.uniform(0, 1.1))))
        height = 1.5 * style.font.size
        if self.has_room(height):
            start = rng.uniform(self.left, self.side / 2)
            if rng.random() < 0.2:
                is_black = rng.random() < 0.5
                bar = (self.left, self.y, self.right, self.y + height)
                self.sheet.draw.rectangle(bar, 255 if is_black else int(rng.integers(30, 90)))
                style = replace(style, ink=0 if is_black else 255)
            end = self._line(style, start, self.right, self.y + 0.73 * height, rng.integers(1, 6))
            if rng.random() < 0.25:
                self._rule(start, self.y + 0.83 * height, end, self.y + 0.83 * height)
        self.y += height

    def paragraph(self) -> None:
        rng = self.rng
        face = self.printed if rng.random() < 0.6 else self.filled_in
        style = self._style(face, rng.uniform(0.8, 1.1), 'lower' if rng.random() < 0.75 else None)
        pitch, start = style.font.size * rng.uniform(1.02, 1.6), self.left + rng.uniform(0, 100)
        for _ in range(rng.integers(1, 7)):
            if self.has_room():
                self.y += pitch
                self._line(style, start, self.right * rng.uniform(0.8, 1), self.y)
        self.y += 0.4 * self.em

    def fields(self) -> None:
        """Rows of a label, then a blank that may be filled in, or a box to tick."""
        rng, em = self.rng, self.em
        label = self._style(self.printed, rng.uniform(0.75, 1.1), figures=0.03)
        value = self._style(self.filled_in, rng.uniform(0.9, 1.3), figures=0.35)
        edges = np.linspace(self.left, self.right, rng.integers(2, 5))
        pitch, blank = em * rng.uniform(1.4, 2.8), rng.choice(['rule', 'dots', 'none', 'box'])
        for _ in range(rng.integers(1, 6)):
            if not self.has_room(pitch + em):
                break
            self.y += pitch
            for start, end in zip(edges, edges[1:] - em, strict=False):
                ending = ':' * (rng.random() < 0.6)
                x = self._line(label, start, end, self.y, rng.integers(1, 4), ending) + em / 2
                if x + 2 * em > end:
                    continue
                if blank == 'box':
                    self._tick_box(x)
                elif blank != 'none':
                    under = self.y + em * rng.uniform(0, 0.3)
                    self._rule(x, under, end, under, is_dotted=blank == 'dots')
                if rng.random() < 0.7:
                    x, baseline = x + em * rng.uniform(1.2, 4), self.y + em * rng.normal(-0.1, 0.1)
                    self._line(value, x, end, baseline, rng.integers(1, 5))
        self.y += 0.6 * em

    def table(self) -> None:
        rng, em = self.rng, self.em
        shares = np.r_[0, rng.uniform(1, 3, rng.integers(2, 9)).cumsum()]
        edges = self.left + (self.right - self.left) * shares / shares[-1]
        head = self._style(self.printed, rng.uniform(0.75, 1), figures=0)
        body = self._style(self.filled_in, rng.uniform(0.8, 1), figures=rng.uniform(0.3, 1))
        top, pitch, filled = self.y, em * rng.uniform(1.2, 2.4), rng.uniform(0.3, 1)
        has_rows, has_columns = rng.random(2) < 0.7
        self._rule(self.left, top, self.right, top)
        for row in range(rng.integers(2, 9)):
            if not self.has_room():
                break
            for start, end in pairwise(edges):
                if not row or rng.random() < filled:
                    x, baseline = start + em * rng.uniform(0.2, 1), self.y + pitch / 2 + 0.33 * em
                    self._line(body if row else head, x, end - 3, baseline, rng.integers(1, 3))
            self.y += pitch
            if has_rows or not row:
                self._rule(self.left, self.y, self.right, self.y)
        for x in edges if has_columns else ():
            self._rule(x, top, x, self.y)

    def clutter(self) -> None:
        """Ink that is not text: a rule, a signature's flourish, a punch hole or a bar code."""
        rng, draw = self.rng, self.sheet.draw
        x, height = rng.uniform(self.left, 0.7 * self.side), self.em * rng.uniform(1, 4)
        kind = rng.integers(4)
        if kind == 0:
            middle = self.y + height / 2
            self._rule(self.left, middle, self.right, middle, is_dotted=rng.random() < 0.4)
        elif kind == 1:
            knots = rng.random((rng.integers(3, 9), 1, 2)) * (5 * height, height) + (x, self.y)
            curve = cv2.resize(knots, (1, 100), interpolation=cv2.INTER_CUBIC)
            draw.line(curve.ravel().tolist(), 255, self.rule_width)
        elif kind == 2:
            draw.ellipse(
                (x, self.y, x + height, self.y + height), int(rng.choice([0, 255])), 255, 3
            )
        else:
            for bar in x + rng.integers(4, 12, 30).cumsum():
                draw.line((bar, self.y, bar, self.y + height), 255, int(rng.integers(1, 6)))
        self.y += height

    def number_the_margin(self, ink: np.ndarray) -> list[Word]:
        """An archive's number, which runs down the right margin."""
        width = int(0.08 * self.side)
        font = pick_face(self.rng, self.faces).at(min(self.em * 1.5, 0.6 * width))
        text, strip = str(self.rng.integers(10**7, 10**10)), Sheet(self.side, width)
        start = self.rng.uniform(0, max(1, self.side - 1.2 * width_of(text, font)))
        strip.write(text, font, start, 0.7 * width)
        ink[:, -width:] |= np.rot90(np.asarray(strip.image), -1)
        along, across = strip.words[0].outline.T
        return [Word(text, np.c_[self.side - across, along])]

    def _style(
        self, face: Face, scale: float, case: str | None = None, figures: float = 0.08
    ) -> _Style:
        font = face.at(self.em * scale)
        tracking = font.size * self.rng.uniform(0.04, 0.2) * (self.rng.random() < 0.08)
        space = max(font.getlength(' '), 0.25 * font.size)
        gap = space * (1 + self.rng.exponential(0.25)) + 2 * tracking
        return _Style(font, case or random_case(self.rng), figures, gap, tracking)

    def _line(
        self,
        style: _Style,
        x: float,
        end: float,
        baseline: float,
        count: SupportsIndex = 99,
        last: str = '',
    ) -> float:
        """Write up to `count` words, with `last` after the final one; return where they end."""
        for remaining in range(count, 0, -1):
            case = 'title' if style.case == 'lower' and self.rng.random() < 0.12 else style.case
            text = random_word(self.rng, case, style.figures)
            if remaining == 1 and last:
                text += last
            elif self.rng.random() < 0.12:
                text = self.rng.choice(['{},', '{},', '{}.', '{}.', '({})', '"{}"']).format(text)
            width = width_of(text, style.font, style.tracking)
            if x + width > end:
                break
            self.sheet.write(text, style.font, x, baseline, style.ink, style.tracking)
            x += width + style.gap
        return x - style.gap

    def _rule(self, x0: float, y0: float, x1: float, y1: float, is_dotted: bool = False) -> None:
        if not is_dotted:
            self.sheet.draw.line((x0, y0, x1, y1), 255, self.rule_width)
            return
        step = self.em * self.rng.uniform(0.3, 0.7)
        length = step * self.rng.uniform(0.2, 0.7)
        for x in np.arange(x0, x1, step):
            self.sheet.draw.line((x, y0, x + length, y1), 255, max(2, self.rule_width))

    def _tick_box(self, x: float) -> None:
        box = (x, self.y - 0.85 * self.em, x + 0.9 * self.em, self.y + 0.05 * self.em)
        self.sheet.draw.rectangle(box, None, 255, self.rule_width)
        if self.rng.random() < 0.3:
            self._rule(*box)
