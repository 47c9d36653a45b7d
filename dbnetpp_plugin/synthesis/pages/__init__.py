"""Documents and screenshots, with the outline of each word and line."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..chance import log_uniform, one_of, weighted
from ..corpus import Corpus
from ..fonts import Face
from ..sample import Sample
from ..scripts import CJK, RIGHT_TO_LEFT, SCRIPTS
from . import layouts
from .capture import capture
from .page import Page
from .receipts import receipt
from .themes import MONOCHROME, random_theme

_MIN_SIZE = 400
_NO_CORPUS = Corpus()
_OFFICE = dict(screen=1.5, scan=2, copy=5, photo=1.5)
_PRINT = dict(screen=4, scan=2, copy=1.5, photo=2)
_SCREEN = dict(screen=12, photo=1)
_PORTRAIT, _ANY = (0.68, 0.82), (0.6, 1.7)


class Layout(NamedTuple):
    draw: Callable[[Page], None]
    weight: float
    media: Mapping[str, float]  # each with its weight
    font_sizes: tuple[float, float]  # of the body, in pixels
    aspects: tuple[float, float]
    dark: float = 0  # the chance of a dark theme on a screen
    scripts: Collection[str] = tuple(SCRIPTS)
    latin: float = 0  # an extra chance of Latin letters


LAYOUTS = {
    'article': Layout(layouts.article, 15, _PRINT, (7, 24), (0.62, 1.1), 0.12),
    'letter': Layout(layouts.letter, 6, _OFFICE, (9, 20), _PORTRAIT, latin=0.4),
    'form': Layout(layouts.form, 20, _OFFICE, (8.5, 17), _PORTRAIT, latin=0.6),
    'invoice': Layout(layouts.invoice, 5, _PRINT, (9, 20), _PORTRAIT, latin=0.3),
    'receipt': Layout(
        receipt, 18, dict(scan=5, photo=4, copy=0.7), (13, 36), (0.4, 0.8), latin=0.6
    ),
    'tables': Layout(layouts.tables, 6, _PRINT, (8, 26), _ANY, 0.15),
    'charts': Layout(layouts.charts, 5, _PRINT, (9, 22), _ANY, 0.2),
    'slide': Layout(layouts.slide, 3, _SCREEN, (15, 34), (1.3, 1.8), 0.4),
    'vertical': Layout(layouts.vertical, 6, _PRINT, (11, 34), (0.65, 1.4), 0.1, CJK),
    'web': Layout(layouts.web_page, 10, _SCREEN, (9, 26), (0.45, 1.8), 0.3),
    'editor': Layout(
        layouts.editor, 4.5, _SCREEN, (9, 22), (0.9, 1.8), 0.65, set(SCRIPTS) - set(RIGHT_TO_LEFT)
    ),
    'chat': Layout(layouts.chat, 2.5, _SCREEN, (13, 30), (0.45, 1), 0.4),
}


def draw_page(
    rng: np.random.Generator, faces: Sequence[Face], size: int, corpus: Corpus = _NO_CORPUS
) -> Sample:
    """A page with about as many pixels as a square of side `size`."""
    layout = LAYOUTS[weighted(rng, {name: layout.weight for name, layout in LAYOUTS.items()})]
    medium = weighted(rng, layout.media)
    page = lay_out(rng, faces, size, corpus, layout, medium)
    return capture(page, medium, fades=layout.draw is receipt)


def lay_out(
    rng: np.random.Generator,
    faces: Sequence[Face],
    size: int,
    corpus: Corpus,
    layout: Layout,
    medium: str,
) -> Page:
    language = corpus.pick(rng, faces, ['latin'] if rng.random() < layout.latin else layout.scripts)
    side, stretch = max(size, _MIN_SIZE), log_uniform(rng, *layout.aspects) ** 0.5
    shape = round(side * stretch), round(side / stretch)
    em = max(
        log_uniform(rng, *layout.font_sizes), dict(screen=0, scan=9, copy=8.5, photo=12)[medium]
    )
    if layout.draw is receipt:  # a row holds some tens of characters, however wide the image is
        em = min(em, shape[0] / 19)
    is_monochrome = medium == 'copy' or (layout.draw is receipt and rng.random() < 0.85)
    dark = layout.dark if medium == 'screen' or layout.media is _SCREEN else 0
    theme = MONOCHROME if is_monochrome else random_theme(rng, dark)
    # A copier's bits are finer than the pixels of the image that is kept.
    zoom = one_of(rng, (1.5, 2, 2)) if medium == 'copy' else 1
    hinted = medium == 'screen' and rng.random() < 0.5
    page = Page(rng, shape, faces, language, theme, round(em) if hinted else em, zoom, hinted)
    layout.draw(page)
    return page
