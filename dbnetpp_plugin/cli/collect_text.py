"""`dbnetpp collect-text`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from ..extras import needing


def add_parser(commands: Any) -> ArgumentParser:
    parser = commands.add_parser('collect-text', help='gather sentences for synthesize --text')
    add = parser.add_argument
    add('out', type=Path, help='the folder for one file of sentences per language')
    add('--locales', type=Path, nargs='+', default=[], metavar='DIR', help='as /usr/share/locale')
    add('--english', type=Path, nargs='+', default=[], metavar='FILE', help='plain English text')
    return parser


def run(args: Namespace) -> None:
    with needing('synthesis', 'Collecting text'):
        from ..synthesis.collect_text import collect_text

    for language, count in collect_text(args.out, args.locales, args.english):
        print(f'{language}: {count} sentences')
