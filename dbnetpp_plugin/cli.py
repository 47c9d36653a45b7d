"""The `dbnetpp` command: arguments and printing."""

import argparse
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from . import shipped_configs


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog='dbnetpp', description='DBNet++ for MMOCR.')
    commands = parser.add_subparsers(required=True, metavar='COMMAND')

    config = commands.add_parser('config', help='list the configs, or write one out to edit')
    config.add_argument('name', nargs='?', help='the config to write, with its bases merged in')
    config.add_argument('--out', type=Path, help='the file to write (default: NAME.py)')
    config.set_defaults(run=_config)

    _add_prepare(commands)

    args = parser.parse_args(argv)
    try:
        args.run(args)
    except (OSError, ValueError) as error:
        parser.exit(1, f'dbnetpp: {error}\n')


def _add_prepare(commands: Any) -> None:
    prepare = commands.add_parser('prepare', help="turn labelled images into MMOCR's format")
    add = prepare.add_argument
    add('source', type=Path, help='a folder of images and labels, or one label file')
    add('--out', type=Path, required=True, help='the folder to write, such as data/NAME')
    add(
        '--split', choices=('train', 'val', 'test'), help='the split to take, or to call the source'
    )
    add('--val', type=float, metavar='SHARE', help='hold out this share of the training images')
    add(
        '--format',
        type=str.lower,
        help='such as icdar, totaltext, paddle, labelme or coco; by default it is recognised',
    )
    add('--images', type=Path, metavar='DIR', help='where the images are, if not in the source')
    add(
        '--frame',
        choices=('stored', 'view'),
        help='whether EXIF-rotated photos are labelled as stored, or as a viewer shows them',
    )
    add('--keep-unlabelled', action='store_true', help='take images without labels to have no text')
    add('--overwrite', action='store_true', help='replace splits that came from another source')
    prepare.set_defaults(run=_prepare)


def _prepare(args: argparse.Namespace) -> None:
    from .preparation.pipeline import prepare  # Slow, and not needed for --help.

    print(prepare(**{name: value for name, value in vars(args).items() if name != 'run'}))


def _config(args: argparse.Namespace) -> None:
    if args.name is None:
        print(*shipped_configs.by_name(), sep='\n')
        return
    path = shipped_configs.write_out(args.name, args.out)
    print(f'Wrote {path}. Train it with:\n    mim train mmocr {shlex.quote(str(path))}')
