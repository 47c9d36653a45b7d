"""What signs say, and the pens that they are written with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from string import capwords
from typing import Self

import numpy as np

from ..chance import log_uniform, one_of, weighted
from ..corpus import Corpus, Language
from ..figures import figure
from ..fonts import Face, faces_for, pick_face
from ..scripts import CJK, SCRIPTS, UNSHAPED, UNSPACED
from .lettering import Pen, set_line
from .marks import Mark

_FIGURES = ('count', 'count', 'count', 'number', 'amount', 'date', 'time', 'phone', 'code', 'url')
# Latin and Chinese get more than their shares of the corpus.
_SCRIPT_CHOICES = {tuple(SCRIPTS): 77, ('latin',): 16, ('chinese',): 7}
_PUNCTUATION = '.,:;!?"\'()[]{}<>«»“”„‘’`*_=-—–/\\|%$#@~+'


@dataclass(frozen=True)
class Voice:
    """A language, written in one way."""

    language: Language
    pen: Pen
    case: Callable[[str], str]

    def scaled(self, scale: float) -> Self:
        return replace(self, pen=self.pen.scaled(scale))

    def untracked(self) -> Self:
        return replace(self, pen=replace(self.pen, tracking=0))

    def say(self, rng: np.random.Generator, width: float) -> str:
        """A phrase that is about `width` pixels long, or shorter."""
        pen = self.pen
        letter = 1 if pen.script in CJK else 0.68 if self.case is str.upper else 0.55
        room = max(round(width / (pen.size * pen.stretch * (letter + pen.tracking))), 2)
        if pen.script in ('latin', 'chinese') and pen.tracking < 0.4 and rng.random() < 0.1:
            text = figure(rng, one_of(rng, _FIGURES))
            return text if len(text) < 1.5 * room else figure(rng, 'count')
        if pen.script in CJK and pen.script in UNSPACED:
            return self.letters(rng, room)
        count = 1 + room // 8 if pen.script in UNSPACED else 2 + room // 5
        tokens = [t for _ in range(2) for t in self.language.phrase(rng, count).split()]
        if rng.random() < 0.8:
            tokens = [token.strip(_PUNCTUATION) for token in tokens]
        tokens = [token for token in tokens if token == '&' or any(map(str.isalnum, token))]
        if rng.random() < 0.5:
            # Signs have fewer small words than prose has.
            tokens = [token for token in tokens if len(token) > 3] or tokens
        text = ''
        for token in tokens:
            if len(text) + len(token) <= room + 1:
                text += f' {token}'
        text = text or min(tokens, key=len, default='7')[: room + 3]
        return self.case(text.strip())

    def letters(self, rng: np.random.Generator, count: int) -> str:
        """Up to `count` letters of the language's own script, with nothing between them."""
        least = 0x2E80 if self.pen.script in CJK else 0
        sentences = self.language.sentence(rng) + self.language.sentence(rng)
        letters = ''.join(c for c in sentences if c.isalpha() and ord(c) >= least)
        start = rng.integers(max(len(letters) - count, 0) + 1)
        return letters[start : start + count].upper()

    def line(self, rng: np.random.Generator, width: float) -> Mark | None:
        return set_line([(self.pen, self.say(rng, width))])


@dataclass(frozen=True)
class Writer:
    faces: Sequence[Face]
    corpus: Corpus

    def language(self, rng: np.random.Generator, *scripts: str) -> Language:
        return self.corpus.pick(rng, self.faces, scripts or weighted(rng, _SCRIPT_CHOICES))

    def voice(
        self, rng: np.random.Generator, language: Language, size: float, style: int = 0
    ) -> Voice:
        script = language.script
        kind = weighted(rng, dict(text=50, display=32, hand=15, mono=3))
        faces = faces_for(self.faces, script, kind)
        if rng.random() < 0.45:
            faces = [face for face in faces if face.is_bold] or faces
        face = pick_face(rng, faces)
        capitals = 0.15 if face.style == 'hand' else 0.55
        cases: dict[Callable[[str], str], float] = {str.upper: capitals, capwords: 0.33}
        case = weighted(rng, cases | {str.lower: 0.12})
        pen = Pen(face, script, size, spacing=log_uniform(rng, 0.7, 1.6), style=style)
        if script in CJK and rng.random() < 0.45:
            pen = replace(pen, tracking=log_uniform(rng, 0.06, 1.5 if script in UNSPACED else 0.5))
        elif script in UNSHAPED and rng.random() < (0.33 if case is str.upper else 0.1):
            pen = replace(pen, tracking=log_uniform(rng, 0.04, 0.8))
        elif script == 'latin' and case is str.upper and rng.random() < 0.12:
            pen = replace(pen, initial=rng.uniform(1.15, 1.5))
        if rng.random() < 0.3:
            pen = replace(pen, stretch=log_uniform(rng, 0.6, 1.35))
        if rng.random() < 0.06:
            pen = replace(pen, slant=rng.uniform(0.1, 0.3))
        if not face.is_bold and rng.random() < 0.35:
            pen = replace(pen, weight=rng.uniform(0.01, 0.03))
        return Voice(language, pen, case)
