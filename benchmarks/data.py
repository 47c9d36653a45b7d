"""Time `dbnetpp prepare` and one loader worker, and weigh the workers on a large index.

python benchmarks/data.py ICDAR2015_TRAINING_FOLDER
"""

import argparse
import json
import multiprocessing
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import torch
from mmengine import Config
from mmocr.registry import DATASETS
from timing import make_page, median_milliseconds
from torch.utils.data import DataLoader

from dbnetpp_plugin import config_path

SYNTHTEXT_IMAGES, SYNTHTEXT_WORDS = 800_000, 9


def dataset_at(root: Path, **options: object) -> torch.utils.data.Dataset:
    config = Config.fromfile(config_path('dbnetpp_r50_dcnv2_icdar2015.py'))
    return DATASETS.build(dict(config.train_dataloader.dataset, data_root=str(root), **options))


def time_prepare(source: Path, scratch: Path) -> None:
    """The whole command, start-up included. Links make the set ten times as large."""
    for copy in range(10):
        for path in filter(Path.is_file, source.rglob('*')):
            link = scratch / 'tenfold' / path.relative_to(source).with_stem(f'{path.stem}_{copy}')
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(path.resolve())
    for folder, out in [(source, scratch / 'photos'), (scratch / 'tenfold', scratch / 'many')]:
        command = [Path(sys.executable).with_name('dbnetpp'), 'prepare', folder, '--out', out]
        (milliseconds,) = median_milliseconds(
            [lambda command=command: subprocess.run(command, check=True, capture_output=True)], 3
        )
        count = len(json.loads((out / 'textdet_train.json').read_text())['data_list'])
        print(f'prepare, {count:,} images: {1000 * count / milliseconds:.0f} a second')


def write_index(root: Path, words: int, images: int) -> None:
    page = make_page(max(words, 20))
    instances = [
        dict(polygon=p.round(1).tolist(), ignore=False) for p in page.gt_instances.polygons
    ]
    pixels = np.full((*page.img_shape, 3), 240, np.uint8)
    for polygon in page.gt_instances.polygons:
        cv2.putText(pixels, 'word', polygon[6:].astype(int).tolist(), 0, 0.6, (0, 0, 0))
    root.mkdir()
    cv2.imwrite(str(root / 'page.jpg'), pixels)
    entry = json.dumps(dict(img_path='page.jpg', instances=instances[:words]))
    (root / 'textdet_train.json').write_text(
        f'{{"metainfo": {{}}, "data_list": [{", ".join([entry] * images)}]}}'
    )


def time_worker(name: str, root: Path) -> None:
    dataset = dataset_at(root)
    (milliseconds,) = median_milliseconds([lambda: [dataset[i] and None for i in range(200)]], 3)
    print(f'One worker, {name}: {200_000 / milliseconds:.0f} labelled crops a second')


def weigh_workers(root: Path) -> None:
    """Private memory is what each further worker costs; shared pages are not counted."""
    start = time.perf_counter()
    dataset = dataset_at(root, pipeline=[])
    print(
        f'{len(dataset):,} images load in {time.perf_counter() - start:.0f} s, '
        f'into {dataset.data_bytes.nbytes >> 20} MiB'
    )
    loader = DataLoader(
        dataset, 1000, shuffle=True, num_workers=4, collate_fn=len, persistent_workers=True
    )
    sum(loader)
    private = [
        int(
            re.search(
                r'Private_Dirty: +(\d+)', Path(f'/proc/{worker.pid}/smaps_rollup').read_text()
            )[1]
        )
        for worker in multiprocessing.active_children()
    ]
    print(f'After an epoch, a worker holds at most {max(private) >> 10} MiB of its own')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('source', type=Path, help='the unpacked training split of ICDAR2015')
    source = parser.parse_args().source
    # As in a loader's worker.
    torch.set_num_threads(1)
    cv2.setNumThreads(0)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        time_prepare(source, scratch)
        time_worker('1280×720 photos', scratch / 'photos')
        write_index(scratch / 'pages', 1000, 200)
        time_worker('pages of 1,000 words', scratch / 'pages')
        for images in (SYNTHTEXT_IMAGES // 10, SYNTHTEXT_IMAGES):
            write_index(scratch / str(images), SYNTHTEXT_WORDS, images)
            weigh_workers(scratch / str(images))


if __name__ == '__main__':
    main()
