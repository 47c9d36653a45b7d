"""`dbnetpp tool`"""

import runpy
import sys
from argparse import REMAINDER, ArgumentParser, Namespace
from importlib.resources import files
from pathlib import Path
from typing import Any

from ..compat.missing_names import supply_jit_script
from ..registration import require_mmocr


def add_parser(commands: Any) -> ArgumentParser:
    parser = commands.add_parser('tool', help="run a script of MMOCR's with the plugin imported")
    parser.add_argument('name', choices=('browse_dataset', 'get_flops', 'vis_scheduler'))
    parser.add_argument('arguments', nargs=REMAINDER, help="the script's own")
    return parser


def run(args: Namespace) -> None:
    require_mmocr()
    supply_jit_script()
    (script,) = map(str, Path(str(files('mmocr')), '.mim', 'tools').rglob(f'{args.name}.py'))
    sys.argv[:] = [script, *args.arguments]
    runpy.run_path(script, run_name='__main__')
