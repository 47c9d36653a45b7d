"""A whole generated data set."""

import sys
from functools import partial
from inspect import signature
from pathlib import Path
from typing import Any

from .corpus import Corpus
from .curved_words import draw_curved_words
from .fonts import CAN_SHAPE, built_in_faces, faces_for, faces_in
from .nested import draw_nested
from .pages import draw_page
from .signs import draw_signs
from .splits import SPLITS, Painter, training_photos, write_split
from .titles import CLASSES, draw_titles

_KINDS: dict[str, Painter] = {
    'words': draw_curved_words,
    'pages': draw_page,
    'signs': draw_signs,
    'nested': draw_nested,
    'titles': draw_titles,
}


def synthesize(
    root: Path,
    *,
    kind: str,
    train: int,
    test: int,
    size: int,
    fonts: Path | None,
    test_fonts: Path | None,
    text: Path | None,
    photos: list[Path] | None,
    seed: int,
    workers: int,
) -> None:
    """The arguments are those of `dbnetpp synthesize`."""
    if labels := next(root.glob('textdet_*.json'), None):
        raise FileExistsError(f'{labels} exists; delete it or choose another folder')
    draw, classes = _painter(kind, text, photos), CLASSES if kind == 'titles' else ()
    train_faces = faces_in(fonts) if fonts else built_in_faces()
    test_faces = faces_in(test_fonts) if test_fonts else train_faces
    for split, count, faces in zip(SPLITS, (train, test), (train_faces, test_faces), strict=True):
        usable = faces if text else faces_for(faces, 'latin')
        write_split(root, split, count, size, draw, usable, classes, seed, workers)


def _painter(kind: str, text: Path | None, photos: list[Path] | None) -> Painter:
    """A kind takes an option by having a parameter for it."""
    extras: dict[str, Any] = {}
    for option, value, parameter in (('text', text, 'corpus'), ('photos', photos, 'photos')):
        kinds = [name for name, draw in _KINDS.items() if parameter in signature(draw).parameters]
        if value and kind not in kinds:
            raise ValueError(f'--{option} needs --kind {" or ".join(kinds)}')
    if text:
        extras['corpus'] = Corpus(text)
        if not CAN_SHAPE:
            print(
                'Arabic, Hebrew, Indic and Thai text is left out: install FriBiDi', file=sys.stderr
            )
    if photos:
        extras['photos'] = [photo for root in photos for photo in training_photos(root)]
    return partial(_KINDS[kind], **extras)
