"""Setting one line of text, across or down, with the outlines of its words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np
from PIL import Image

from ..fonts import Face, Font
from ..scripts import RIGHT_TO_LEFT, UNSHAPED
from .marks import Mark, bounds_of, project, rails_of

# In font sizes.
_MARGIN, _X_HEIGHT, _LEAST_WIDTH, _LEAST_GAP = 0.07, 0.5, 0.3, 0.13


@dataclass(frozen=True)
class Pen:
    """`tracking` and `weight` are in font sizes, and `spacing` in the font's own spaces."""

    face: Face
    script: str
    size: float
    tracking: float = 0
    spacing: float = 1
    stretch: float = 1
    slant: float = 0
    weight: float = 0
    initial: float = 1  # the size of each word's first letter, against the others
    style: int = 0

    def font(self, scale: float = 1) -> Font:
        return self.face.at(max(self.size * scale, 6), shaped=self.script not in UNSHAPED)

    def scaled(self, scale: float) -> Self:
        return replace(self, size=self.size * scale)


def glyphs(font: Font, text: str) -> Mark:
    """The ink of `text` when its baseline starts at the origin; it is empty for a blank."""
    core, (left, top) = font.getmask2(text, 'L', anchor='ls')
    if not all(core.size):
        return Mark(np.zeros((0, 0), np.uint8), font.size)
    mask = np.asarray(Image.Image()._new(core))
    x, y, width, height = cv2.boundingRect(mask)
    return Mark(mask[y : y + height, x : x + width], font.size, left + x, top + y)


def set_line(runs: Sequence[tuple[Pen, str]]) -> Mark | None:
    """Runs of text on one baseline, or None if they leave no ink."""
    inks: list[Mark] = []
    texts, boxes, x = [], [], 0.0
    for pen, text in runs:
        tokens = pen.face.covered(text).split()
        space = np.clip(pen.font().getlength(' '), 0.24 * pen.size, 0.5 * pen.size)
        gap = space * pen.spacing + 1.9 * pen.tracking * pen.size
        for token in tokens[::-1] if pen.script in RIGHT_TO_LEFT else tokens:
            ink, advance = _set_word(pen, token)
            if not ink.mask.size:
                continue
            if inks:
                x = max(x, inks[-1].box[2] + _LEAST_GAP * pen.size - ink.left)
            inks.append(ink := ink.at(ink.left + x, ink.top))
            texts.append(token)
            left, top, right, bottom = ink.box
            slack = max(_LEAST_WIDTH * pen.size - ink.width, 0) / 2
            top, bottom = min(top, round(-_X_HEIGHT * pen.size)), max(bottom, 0)
            boxes.append((left - slack, top, right + slack, bottom))
            x += advance + gap
    if not inks:
        return None
    corners = np.array(boxes)
    whole = (*corners[:, :2].min(axis=0), *corners[:, 2:].max(axis=0))
    return _finish(runs[0][0], inks, texts, [whole, *boxes])


def set_column(pen: Pen, text: str) -> Mark | None:
    """Upright characters, one below another, as one word."""
    text, inks, y = pen.face.covered(text).replace(' ', ''), [], 0.0
    for character in text:
        if (ink := glyphs(pen.font(), character)).mask.size:
            cell = max(ink.height, 0.7 * pen.size)
            inks.append(ink.centred(0, y + cell / 2))
            y += cell + pen.size * (0.1 + pen.tracking)
    if len(inks) < 2:
        return None
    left, top, right, bottom = bounds_of(inks)
    slack = max(_X_HEIGHT * pen.size - (right - left), 0) / 2
    box = (left - slack, top, right + slack, bottom)
    mark = _finish(replace(pen, slant=0), inks, [text], [box, box])
    # The reading direction is down, so the right edge is the top of the crop.
    return replace(mark, rails=tuple(rails.transpose(1, 0, 2)[::-1] for rails in mark.rails))


def _set_word(pen: Pen, word: str) -> tuple[Mark, float]:
    font = pen.font()
    if not pen.tracking and pen.initial == 1:
        return glyphs(font, word), font.getlength(word)
    inks, x = [], 0.0
    for index, character in enumerate(word):
        own = font if index else pen.font(pen.initial)
        if (ink := glyphs(own, character)).mask.size:
            inks.append(ink.at(ink.left + x, ink.top))
        x += own.getlength(character) + pen.tracking * pen.size
    return _merge(inks, 0) if inks else ink, x - pen.tracking * pen.size


def _merge(inks: list[Mark], margin: int) -> Mark:
    left, top, right, bottom = np.add(bounds_of(inks), (-margin, -margin, margin, margin)).tolist()
    mask = np.zeros((bottom - top, right - left), np.uint8)
    for ink in inks:
        window = mask[ink.top - top :, ink.left - left :][: ink.height, : ink.width]
        np.maximum(window, ink.mask, out=window)
    return Mark(mask, inks[0].size, left, top)


def _finish(pen: Pen, inks: list[Mark], words: list[str], boxes: list[tuple[float, ...]]) -> Mark:
    """`boxes` are those of the line and of its words."""
    swell = int(pen.weight * pen.size)
    margin = _MARGIN * pen.size + swell
    mark = _merge(inks, int(margin) + 1)
    # A smaller margin at the ends keeps tightly set words apart.
    reach = np.array([-0.75, -1, 0.75, 1]) * margin
    mark = replace(
        mark,
        mask=cv2.dilate(mark.mask, np.ones((2 * swell + 1,) * 2)) if swell else mark.mask,
        rails=tuple(rails_of(*(box + reach)) for box in boxes),
        words=tuple(words),
        style=pen.style,
    )
    if pen.stretch == 1 and not pen.slant:
        return mark
    return project(mark, np.array([[pen.stretch, -pen.slant, 0], [0, 1, 0], [0, 0, 1.0]]))
