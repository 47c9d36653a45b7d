"""A canvas with a language, fonts and colours, which the blocks of one page share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..chance import one_of, weighted
from ..corpus import Language
from ..figures import figure
from ..fonts import Face, faces_for, pick_face
from ..scripts import CJK, RIGHT_TO_LEFT, UNSHAPED, UNSPACED
from .canvas import Box, Canvas
from .themes import Theme
from .typesetting import Colour, Style

# A block draws from the top of a box, stays inside it, and returns the y where it ends.
Block = Callable[['Page', Box], float]

# Most documents are set in Times, Helvetica, Courier or the like.
_COMMON_FAMILIES = ('Liberation', 'Nimbus', 'Courier', 'Carlito', 'Roboto', 'DejaVu', 'CMU')


class Page(Canvas):
    def __init__(
        self,
        rng: np.random.Generator,
        shape: tuple[int, int],
        faces: Sequence[Face],
        language: Language,
        theme: Theme,
        em: float,
        zoom: float = 1,
        hinted: bool = False,
    ) -> None:
        """`shape` (width, height) and `em` (the body's font size) are drawn `zoom` times larger."""
        width, height = (round(zoom * side) for side in shape)
        super().__init__(rng, width, height, theme.paper, language.script in RIGHT_TO_LEFT)
        self.faces, self.language, self.theme, self.zoom = faces, language, theme, zoom
        if language.script not in ('latin', 'cyrillic', 'greek'):
            em = max(em + 2, 11)  # their finer strokes need more pixels
        self.em = em * zoom
        self.stroke = max(1, round(zoom * rng.uniform(0.6, 1.8)))
        self.body = Style(
            self.pick_face('mono' if self.chance(0.08) else 'text'),
            self.em,
            theme.ink,
            language.script,
            stretch=1 if hinted or self.chance(0.7) else rng.uniform(0.85, 1.1),
            spacing=rng.uniform(0.85, 1.35),
            gain=rng.uniform(1, 1.5),
            hinted=hinted,
        )
        family = [f for f in self._able(self.body.face.style) if f.family == self.body.face.family]
        self.bold = replace(self.body, face=one_of(rng, [f for f in family if f.is_bold] or family))
        self.leading = self.min_leading + (0.8 * rng.random() ** 1.6)
        self.is_justified = self.chance(0.5)

    @property
    def min_leading(self) -> float:
        script = self.language.script
        return 1.15 if script in CJK else 1.03 if script in UNSHAPED else 1.45

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def ems(self, low: float, high: float) -> float:
        return self.em * self.rng.uniform(low, high)

    def count(self, low: int, high: int) -> int:
        return low + int(self.rng.random() * (high - low + 1))

    def pick_face(self, *styles: str) -> Face:
        faces = self._able(*styles)
        if self.chance(0.4):
            faces = [face for face in faces if face.family in _COMMON_FAMILIES] or faces
        if self.chance(0.6):
            faces = [face for face in faces if face.is_regular] or faces
        return pick_face(self.rng, faces)

    def style(self, scale: float = 1, bold: bool = False, **changes: Any) -> Style:
        size = max(self.em * scale, 6 * self.zoom)
        return replace(self.bold if bold else self.body, size=size, **changes)

    def heading_style(self, scale: float, colour: Colour | None = None) -> Style:
        style = self.style(scale, bold=True, colour=colour or self.theme.accent, hinted=False)
        if self.chance(0.35):
            is_large = style.size > 20 * self.zoom
            style = replace(style, face=self.pick_face('text', 'display' if is_large else 'text'))
        tracking = self.rng.uniform(0.03, 0.25) * self.chance(0.15)
        return replace(style, case=one_of(self.rng, ('', 'title', 'upper')), tracking=tracking)

    def typewriter(self) -> Style:
        case, jitter = 'upper' * self.chance(0.3), self.rng.uniform(0, 0.02)
        scale = self.rng.uniform(0.95, 1.2)
        return self.style(scale, face=self.pick_face('mono'), case=case, jitter=jitter)

    def handwriting(self) -> Style:
        rng = self.rng
        return self.style(
            max(rng.uniform(1.1, 1.6), 13 * self.zoom / self.em),
            face=self.pick_face('hand'),
            colour=self.pen(),
            stretch=rng.uniform(0.85, 1.35),
            spacing=rng.uniform(1.2, 2),
            jitter=rng.uniform(0.01, 0.04),
            gain=1.7,
            hinted=False,
        )

    def pen(self) -> Colour:
        if self.theme.accent == self.theme.ink or min(self.theme.paper) < 200:
            return self.theme.ink
        return one_of(self.rng, ((20, 30, 140), (30, 60, 170), (170, 30, 40), (30, 30, 30)))

    def phrase(self, low: int, high: int) -> str:
        text = self.language.phrase(self.rng, self.count(low, high))
        return text[0].upper() + text[1:]

    def prose(self, sentences: int) -> str:
        parts = [self.language.sentence(self.rng) for _ in range(sentences)]
        stops = '，。、' if self.language.script in UNSPACED[:2] else ''
        for index, part in enumerate(parts):
            if self.chance(0.15):
                part = f'{figure(self.rng)} {part}'
            if part[-1].isalnum():
                part += one_of(self.rng, stops or '.,.')
            parts[index] = part
        return ('' if stops else ' ').join(parts)

    def value(self) -> str:
        """What someone might put in a field."""
        return figure(self.rng) if self.chance(0.5) else self.phrase(1, 5)

    def rule(self, left: float, right: float, y: float, colour: Colour | None = None) -> None:
        if right > left:
            self.draw.line((left, y, right, y), colour or self.theme.ink, self.stroke)

    def flow(self, box: Box, blocks: Mapping[Block, float], gap: float = 0.7) -> float:
        """Fill `box` with blocks, chosen by their weights, about `gap` font sizes apart."""
        while box.height > 2 * self.em and box.width > 4 * self.em:
            self.end_line()
            end = weighted(self.rng, blocks)(self, box)
            box = box.below(end + gap * self.ems(0.4, 1.6))
        return box.top

    def _able(self, *styles: str) -> list[Face]:
        return faces_for(self.faces, self.language.script, *styles)
