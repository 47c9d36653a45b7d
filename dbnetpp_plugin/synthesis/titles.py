"""Pages with two classes of text: bold titles, and body text of overlapping sizes."""

from collections.abc import Sequence

import numpy as np

from .fonts import Face, pick_face
from .scanning import SUPERSAMPLING, scan
from .words import Sheet, Word, random_case, random_word, width_of

CLASSES = ('body', 'title')
_SIZES = ((13, 22), (17, 30))


def draw_titles(
    rng: np.random.Generator, faces: Sequence[Face], size: int
) -> tuple[np.ndarray, list[Word]]:
    side = size * SUPERSAMPLING
    sheet, baseline = Sheet(side, side), 0.02 * side
    while True:
        label = int(rng.random() < 0.35)
        fitting = [face for face in faces if face.is_bold == label] or faces
        font = pick_face(rng, fitting).at(SUPERSAMPLING * rng.uniform(*_SIZES[label]))
        baseline += font.size * rng.uniform(1.3, 2)
        if baseline > 0.95 * side:
            return scan(rng, np.asarray(sheet.image), sheet.words)
        x, case = side * rng.uniform(0.03, 0.3), random_case(rng)
        while (end := x + width_of(text := random_word(rng, case), font)) < 0.97 * side:
            sheet.write(text, font, x, baseline)
            sheet.words[-1] = sheet.words[-1]._replace(label=label)
            x = end + font.size * rng.uniform(0.5, 0.9)
