"""Random words with the shapes of real ones, and their ink."""

from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from .fonts import Font

# Each letter about as often as in English.
_LETTERS = list(
    'eeeeeeeeeeeetttttttttaaaaaaaaooooooooiiiiiiinnnnnnnssssssrrrrrrhhhhhllllddddcccuuummffppggwwyybvkxjqz'
)
_LENGTHS = (1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 6, 6, 7, 7, 8, 8, 9, 10, 11, 13)
_FIGURES = (
    *('#', '##', '###', '####', '#####', '########', '#.', '#.#', '##.##', '#,###', '$##.##'),
    *('$#,###', '##%', '(###)', '###-####', '##/##/##', '#/##', '##:##', 'A-###', '##A', '(#)'),
)


def random_word(rng: np.random.Generator, case: str, figures: float = 0.1) -> str:
    """`case` is 'lower', 'title' or 'upper'; `figures` is how often it is a number or a date."""
    if rng.random() < figures:
        pattern = _FIGURES[rng.integers(len(_FIGURES))]
        return ''.join(str(rng.integers(10)) if c == '#' else c for c in pattern)
    length = _LENGTHS[rng.integers(len(_LENGTHS))]
    return getattr(''.join(_LETTERS[i] for i in rng.integers(len(_LETTERS), size=length)), case)()


def random_case(rng: np.random.Generator) -> str:
    return str(rng.choice(['lower', 'title', 'upper']))


class Word(NamedTuple):
    text: str
    outline: np.ndarray
    ignore: bool = False
    label: int = 0


def rectangle(left: float, top: float, right: float, bottom: float) -> np.ndarray:
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], np.float32)


class Sheet:
    """A layer of ink, and the words written on it."""

    def __init__(self, width: int, height: int) -> None:
        self.image = Image.new('L', (width, height))
        self.draw = ImageDraw.Draw(self.image)
        self.words: list[Word] = []

    def write(
        self, text: str, font: Font, x: float, baseline: float, ink: int = 255, tracking: float = 0
    ) -> None:
        """As people label it, the box is as high as a capital at least, with a small margin."""
        x, baseline = round(x), round(baseline)
        left, top, right, bottom = font.getbbox(text, anchor='ls')
        pieces = list(text) if tracking else [text]
        for index, piece in enumerate(pieces):
            start = x + font.getlength(text[:index]) + index * tracking
            self.draw.text((start, baseline), piece, ink, font, anchor='ls')
        right += tracking * (len(text) - 1)
        capital = -font.getbbox('H', anchor='ls')[1]
        margin = 0.17 * capital
        top, bottom = min(top, -capital) - margin, max(bottom + margin / 2, 1.3 * margin)
        box = rectangle(left - margin / 2, top, right + margin / 2, bottom)
        self.words.append(Word(text, box + np.array([x, baseline], np.float32)))


def width_of(text: str, font: Font, tracking: float = 0) -> float:
    return font.getlength(text) + tracking * (len(text) - 1)
