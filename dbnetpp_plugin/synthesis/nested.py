"""Captions that run across large headlines."""

from collections.abc import Sequence

import numpy as np
import shapely

from .curved_words import draw_background
from .fonts import Face, pick_face
from .scanning import degrade
from .words import Sheet, Word, random_case, random_word, width_of

_CAPTION_TRIES = 14


def draw_nested(
    rng: np.random.Generator, faces: Sequence[Face], size: int
) -> tuple[np.ndarray, list[Word]]:
    """A caption lies well inside a headline, or clear of them all."""
    headlines, captions = Sheet(size, size), Sheet(size, size)
    baseline = 0.0
    while (font := pick_face(rng, faces).at(rng.uniform(48, 84))).size + baseline < 0.9 * size:
        baseline += font.size + rng.uniform(0, 0.1 * size)
        text = _long_word(rng, 'upper')
        while len(text) > 1 and width_of(text, font) > 0.92 * size:
            text = text[:-1]
        if baseline < 0.95 * size:
            x = rng.uniform(8, max(9, size - 8 - width_of(text, font)))
            headlines.write(text, font, x, baseline)
        baseline += 0.25 * font.size
    outer = shapely.union_all([shapely.Polygon(word.outline) for word in headlines.words])
    taken = shapely.Polygon()
    for _ in range(_CAPTION_TRIES):
        text, font = (
            _long_word(rng, random_case(rng)),
            pick_face(rng, faces).at(rng.uniform(14, 22)),
        )
        x, y = rng.uniform(0, size, 2)
        box = shapely.box(x - 4, y - font.size, x + width_of(text, font) + 4, y + 0.35 * font.size)
        is_clear_case = not 0 < (box & outer).area / box.area < 0.85
        if is_clear_case and box.within(shapely.box(0, 0, size, size)) and box.disjoint(taken):
            captions.write(text, font, x, y)
            taken |= box

    scene = draw_background(rng, size)
    far = 0 if scene.mean() > 127 else 255
    for sheet, contrast in ((headlines, rng.uniform(0.3, 0.5)), (captions, 1)):
        ground = scene.mean(axis=(0, 1))
        colour = ground + contrast * (far - ground) + rng.normal(0, 15, 3)
        scene += (colour - scene) * (np.asarray(sheet.image)[..., None] / 255)
    return degrade(rng, scene, 0.7), headlines.words + captions.words


def _long_word(rng: np.random.Generator, case: str) -> str:
    while len(text := random_word(rng, case, figures=0)) not in range(4, 10):
        pass
    return text
