"""`dbnetpp config`"""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from .. import shipped_configs


def add_parser(commands: Any) -> ArgumentParser:
    parser = commands.add_parser('config', help='list the configs, or write one out to edit')
    parser.add_argument('name', nargs='?', help='the config to write, with its bases merged in')
    parser.add_argument('--out', type=Path, help='the file to write (default: NAME.py)')
    return parser


def run(args: Namespace) -> None:
    if args.name is None:
        print(*shipped_configs.by_name(), sep='\n')
        return
    path = shipped_configs.write_out(args.name, args.out)
    print(f'Wrote {path}. Train it with:\n    mim train mmocr {shlex.quote(str(path))}')
