"""The generator's command line."""

import argparse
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


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description='Write a data set of generated text.')
    add = parser.add_argument
    add('root', type=Path, help='a folder that holds no other data set')
    add('--kind', choices=_KINDS, default='words', help='what to draw (%(default)s)')
    add('--train', type=int, default=800, help='training images (%(default)s)')
    add('--test', type=int, default=100, help='test images (%(default)s)')
    add('--size', type=int, default=320, help='the side of a square of their area (%(default)s)')
    add('--fonts', type=Path, metavar='DIR', help="use these fonts instead of Matplotlib's")
    add('--test-fonts', type=Path, metavar='DIR', help='use these in the test split')
    add('--text', type=Path, metavar='DIR', help='sentences, as collect_text writes them')
    add('--photos', type=Path, nargs='+', metavar='DIR', help='prepared sets to put signs on')
    add('--seed', type=int, default=0, help='another seed gives other images (%(default)s)')
    add('--workers', type=int, default=1, help='processes (%(default)s)')
    return parser


def _painter(args: argparse.Namespace) -> Painter:
    """A kind takes an option by having a parameter for it."""
    extras: dict[str, Any] = {}
    for option, parameter in (('text', 'corpus'), ('photos', 'photos')):
        kinds = [kind for kind, draw in _KINDS.items() if parameter in signature(draw).parameters]
        if getattr(args, option) and args.kind not in kinds:
            raise ValueError(f'--{option} needs --kind {" or ".join(kinds)}')
    if args.text:
        extras['corpus'] = Corpus(args.text)
        if not CAN_SHAPE:
            print(
                'Arabic, Hebrew, Indic and Thai text is left out: install FriBiDi', file=sys.stderr
            )
    if args.photos:
        extras['photos'] = [photo for root in args.photos for photo in training_photos(root)]
    return partial(_KINDS[args.kind], **extras)


def main() -> None:
    parser = _parser()
    args = parser.parse_args()
    if labels := next(args.root.glob('textdet_*.json'), None):
        parser.error(f'{labels} exists; delete it or choose another folder')
    for option, least in dict(train=0, test=0, seed=0, workers=1, size=64).items():
        if (value := getattr(args, option)) < least:
            parser.error(f'--{option} must be at least {least}, not {value}')
    try:
        draw, classes = _painter(args), CLASSES if args.kind == 'titles' else ()
        faces = faces_in(args.fonts) if args.fonts else built_in_faces()
        test_faces = faces_in(args.test_fonts) if args.test_fonts else faces
        for split, fonts in zip(SPLITS, (faces, test_faces), strict=True):
            if not args.text:
                fonts = faces_for(fonts, 'latin')
            count = getattr(args, split)
            write_split(
                args.root, split, count, args.size, draw, fonts, classes, args.seed, args.workers
            )
    except (OSError, ValueError) as error:
        parser.exit(1, f'{error}\n')


if __name__ == '__main__':
    main()
