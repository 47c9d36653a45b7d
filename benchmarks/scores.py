"""Train and score one row of the results through `mim`, and print it with its times.

python benchmarks/scores.py r50-totaltext [KEY=VALUE ...]

The pairs are further `--cfg-options`. The run is scored once, by its last checkpoint.
"""

import argparse
import re
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

from dbnetpp_plugin import config_path


class Row(NamedTuple):
    config: str
    starts_from: str | None = None


ROWS = {
    'r50-totaltext': Row('dbnetpp_r50_dcnv2_totaltext'),
    'r18-totaltext': Row('dbnetpp_r18_dcnv2_totaltext'),
    'r50-td500': Row('dbnetpp_r50_dcnv2_td500', 'r50-totaltext'),
}
WITHOUT = {'asf': 'model.neck.asf_cfg=None', 'dcn': 'model.backbone.dcn=None'}


def last_checkpoint(work_dir: Path) -> str:
    return (work_dir / 'last_checkpoint').read_text().strip()


def mim(*arguments: object) -> tuple[str, float]:
    """Its log, which is shown too, and its minutes."""
    start, lines = time.monotonic(), []
    with subprocess.Popen(['mim', *map(str, arguments)], stdout=subprocess.PIPE, text=True) as run:
        for line in run.stdout:
            print(line, end='')
            lines.append(line)
    if run.returncode:
        raise SystemExit(run.returncode)
    return ''.join(lines), (time.monotonic() - start) / 60


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('row', choices=ROWS)
    parser.add_argument('options', nargs='*')
    parser.add_argument('--without', choices=WITHOUT, help='to see what that part adds')
    args = parser.parse_args()
    row, variant = ROWS[args.row], f'-without-{args.without}' if args.without else ''
    config, work_dir = config_path(f'{row.config}.py'), Path('work_dirs', args.row + variant)
    options = [
        'randomness.seed=0',
        *args.options,
        *([WITHOUT[args.without]] if args.without else []),
    ]
    shared = ['--work-dir', work_dir, '--cfg-options', *options]
    first = row.starts_from and last_checkpoint(Path('work_dirs', row.starts_from + variant))
    log, training = mim(
        'train', 'mmocr', config, *shared, *([f'load_from={first}'] if first else [])
    )
    compiling = sum(map(float, re.findall(r'Compiled the network and loss in (\d+) s', log))) / 60
    log, scoring = mim('test', 'mmocr', config, '--checkpoint', last_checkpoint(work_dir), *shared)
    score = 100 * float(re.findall(r'icdar/hmean: ([\d.]+)', log)[-1])
    print(
        f'{args.row}{variant}: F {score:.1f} after '
        f'{training - compiling:.1f} minutes, '
        f'besides {compiling:.1f} of compiling and {scoring:.1f} of scoring'
    )


if __name__ == '__main__':
    main()
