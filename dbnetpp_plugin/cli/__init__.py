"""The `dbnetpp` command. Each subcommand's file has its arguments and its printing.

They import the code that does the work only when they run, so that `--help` is quick.
"""

import argparse
import sys
from collections.abc import Sequence

from .. import __version__
from ..extras import InstallError, explaining_opencv
from . import collect_text, config, detect, evaluate, export, prepare, synthesize, tool

_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog='dbnetpp', description='DBNet++ text detection.')
    parser.add_argument('--version', action='version', version=__version__)
    commands = parser.add_subparsers(required=True, metavar='COMMAND')
    for command in (detect, prepare, evaluate, export, config, synthesize, collect_text, tool):
        command.add_parser(commands).set_defaults(run=command.run)
    args = parser.parse_args(argv)
    try:
        with explaining_opencv():
            vars(args).pop('run')(args)
    except BrokenPipeError:
        # As under `| head`; Python would complain again when it flushes.
        sys.stdout = None
    except KeyboardInterrupt:
        parser.exit(_INTERRUPTED, 'dbnetpp: interrupted\n')
    except (InstallError, OSError, ValueError) as error:
        parser.exit(1, f'dbnetpp: {error}\n')
