"""The `dbnetpp` command: arguments and printing."""

import argparse
import shlex
from collections.abc import Sequence
from pathlib import Path

from . import shipped_configs


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog='dbnetpp', description='DBNet++ for MMOCR.')
    commands = parser.add_subparsers(required=True, metavar='COMMAND')

    config = commands.add_parser('config', help='list the configs, or write one out to edit')
    config.add_argument('name', nargs='?', help='the config to write, with its bases merged in')
    config.add_argument('--out', type=Path, help='the file to write (default: NAME.py)')
    config.set_defaults(run=_config)

    args = parser.parse_args(argv)
    try:
        args.run(args)
    except (OSError, ValueError) as error:
        parser.exit(1, f'dbnetpp: {error}\n')


def _config(args: argparse.Namespace) -> None:
    if args.name is None:
        print(*shipped_configs.by_name(), sep='\n')
        return
    path = shipped_configs.write_out(args.name, args.out)
    print(f'Wrote {path}. Train it with:\n    mim train mmocr {shlex.quote(str(path))}')
