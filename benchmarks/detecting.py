"""The bundled model's speed beside RapidOCR's, and that of each way of calling it.

python benchmarks/detecting.py --sets NAME=FOLDER ... [--pdf FILE]

Both detectors have their default settings, and go from pixels to outlines, one image per call.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from peers import Rapid, as_bgr

from dbnetpp_plugin import TextDetector
from dbnetpp_plugin.files import reraise
from dbnetpp_plugin.images.loading import read_image
from dbnetpp_plugin.inference.inputs import list_images
from dbnetpp_plugin.inference.writers import WRITERS, Folder


def milliseconds(run: Callable[[], object]) -> float:
    start = time.perf_counter()
    run()
    return 1000 * (time.perf_counter() - start)


def beside_rapidocr(sets: dict[str, list[Path]], ours: TextDetector) -> None:
    peer, exact = Rapid(), TextDetector(precision='float32')
    print('| Images | RapidOCR, ms | Ours, ms | Ratio | In fp32, ms | As a folder, ms |')
    print('|---|--:|--:|--:|--:|--:|')
    for name, files in sets.items():
        times = []
        for pixels in map(read_image, [files[0], *files]):
            runs = (
                partial(peer.lines, as_bgr(pixels)),
                partial(ours, pixels),
                partial(exact, pixels),
            )
            times.append([*map(milliseconds, runs)])
        theirs, default, fp32 = np.mean(times[1:], axis=0)
        folder = milliseconds(partial(ours, files)) / len(files)
        cells = (
            f'{theirs:.0f} | {default:.0f} | {theirs / default:.1f}× | {fp32:.0f} | {folder:.0f}'
        )
        print(f'| {name} | {cells} |', flush=True)


def outputs(sets: dict[str, list[Path]], ours: TextDetector) -> None:
    print(f'\n| Writing, ms per image | {" | ".join(WRITERS)} |\n|---|{"--:|" * len(WRITERS)}')
    for name, files in sets.items():
        results = ours(files[:4])
        with tempfile.TemporaryDirectory() as folder:
            runs = [partial(w, r, Folder(Path(folder))) for w in WRITERS.values() for r in results]
            times = np.reshape([*map(milliseconds, runs)], (len(WRITERS), -1)).mean(axis=1)
        print(f'| {name} | {" | ".join(f"{each:.0f}" for each in times)} |', flush=True)


def commands(files: list[Path], copies: int) -> None:
    command = ['dbnetpp', 'detect', *files]
    runs = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(copies)]
    if {run.wait() for run in runs} != {0}:
        raise SystemExit('dbnetpp detect failed')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--sets', nargs='+', required=True, metavar='NAME=FOLDER')
    parser.add_argument('--pdf', type=Path)
    parser.add_argument('--count', type=int, default=20, help='evenly spaced images of each set')
    args = parser.parse_args()
    sets, ours = {}, TextDetector()
    for name, folder in (entry.split('=', 1) for entry in args.sets):
        files = list_images([Path(folder)], reraise).images
        sets[name] = files[:: max(1, len(files) // args.count)][: args.count]
    beside_rapidocr(sets, ours)
    outputs(sets, ours)
    tiny, files = partial(ours, np.zeros((32, 120), np.uint8)), next(iter(sets.values()))
    print(f'\nAn empty image of 120×32: {min(milliseconds(tiny) for _ in range(5)):.1f} ms')
    print(f'The command on one image: {milliseconds(partial(commands, files[:1], 1)):.0f} ms')
    for copies in (1, 2):
        each = milliseconds(partial(commands, files * 2, copies)) / (2 * copies * len(files))
        print(f'Commands at once: {copies}; {each:.0f} ms per image')
    if args.pdf:
        pages = len(list_images([args.pdf], reraise).images)
        print(f'A PDF: {milliseconds(partial(ours, args.pdf)) / pages:.0f} ms per page of {pages}')


if __name__ == '__main__':
    main()
