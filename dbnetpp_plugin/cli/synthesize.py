"""`dbnetpp synthesize`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from ..extras import needing

_KINDS = ('words', 'pages', 'signs', 'nested', 'titles')


def add_parser(commands: Any) -> ArgumentParser:
    parser = commands.add_parser('synthesize', help='write a data set of generated text')
    add = parser.add_argument
    add('root', type=Path, help='a folder that holds no other data set')
    add('--kind', choices=_KINDS, default='words', help='what to draw (%(default)s)')
    add('--train', type=int, default=800, help='training images (%(default)s)')
    add('--test', type=int, default=100, help='test images (%(default)s)')
    add('--size', type=int, default=320, help='the side of a square of their area (%(default)s)')
    add('--fonts', type=Path, metavar='DIR', help="use these fonts instead of Matplotlib's")
    add('--test-fonts', type=Path, metavar='DIR', help='use these in the test split')
    add('--text', type=Path, metavar='DIR', help='sentences, as collect-text writes them')
    add('--photos', type=Path, nargs='+', metavar='DIR', help='prepared sets to put signs on')
    add('--seed', type=int, default=0, help='another seed gives other images (%(default)s)')
    add('--workers', type=int, default=1, help='processes (%(default)s)')
    return parser


def run(args: Namespace) -> None:
    for option, least in dict(train=0, test=0, seed=0, workers=1, size=64).items():
        if (value := getattr(args, option)) < least:
            raise ValueError(f'--{option} must be at least {least}, not {value}')
    with needing('synthesis', 'Generating images'):
        from ..synthesis.data_set import synthesize

    synthesize(**vars(args))
