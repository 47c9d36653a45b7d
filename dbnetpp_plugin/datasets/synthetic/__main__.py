"""The generator's command line."""

import argparse
from functools import partial
from pathlib import Path

from .curved_words import draw_curved_words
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


def main() -> None:
    parser = argparse.ArgumentParser(description='Write a data set of generated text.')
    add = parser.add_argument
    add('root', type=Path, help='a folder that holds no other data set')
    add('--kind', choices=_KINDS, default='words', help='what to draw (%(default)s)')
    add('--train', type=int, default=800, help='training images (%(default)s)')
    add('--test', type=int, default=100, help='test images (%(default)s)')
    add('--size', type=int, default=320, help='their side (%(default)s)')
    add('--fonts', type=Path, metavar='DIR', help='use these; a fifth only in the test split')
    add('--photos', type=Path, nargs='+', metavar='DIR', help='prepared sets to put signs on')
    args = parser.parse_args()
    if labels := next(args.root.glob('textdet_*.json'), None):
        parser.error(f'{labels} exists; delete it or choose another folder')
    if args.photos and args.kind != 'signs':
        parser.error('--photos needs --kind signs')
    try:
        draw, classes = _KINDS[args.kind], CLASSES if args.kind == 'titles' else ()
        if args.photos:
            draw = partial(draw_signs, photos=[p for d in args.photos for p in training_photos(d)])
        for split in SPLITS:
            write_split(
                args.root, split, getattr(args, split), args.size, draw, args.fonts, classes
            )
    except (OSError, ValueError) as error:
        parser.exit(1, f'{error}\n')


if __name__ == '__main__':
    main()
