"""Writing generated images and their labels in MMOCR's format."""

import json
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from ..formats.mmocr_json import metainfo_for
from .curved_words import draw_curved_words
from .fonts import Face, built_in_faces
from .sample import Sample
from .words import Word

Painter = Callable[
    [np.random.Generator, Sequence[Face], int], Sample | tuple[np.ndarray, list[Word]]
]

SPLITS = ('train', 'test')

_compact = partial(json.dumps, separators=(',', ':'))
_worker_job: Callable[[int], str]


def write_split(
    root: Path,
    split: str,
    count: int,
    size: int,
    draw: Painter = draw_curved_words,
    faces: Sequence[Face] = (),
    classes: Sequence[str] = (),
    seed: int = 0,
    workers: int = 1,
) -> None:
    """Write `count` images and `textdet_<split>.json`. `workers` does not change the files."""
    (root / split).mkdir(parents=True, exist_ok=True)
    job = partial(_write_image, root, split, size, draw, faces or built_in_faces(), seed)
    images = ','.join(_run(job, count, workers))
    labels = f'{{"metainfo":{_compact(metainfo_for(classes))},"data_list":[{images}]}}'
    (root / f'textdet_{split}.json').write_text(labels, encoding='utf-8')


def _write_image(
    root: Path, split: str, size: int, draw: Painter, faces: Sequence[Face], seed: int, index: int
) -> str:
    """Return the labels as JSON, which is cheaper than objects to pass between processes."""
    rng = np.random.default_rng([len(SPLITS) * seed + SPLITS.index(split), index])
    sample, name = Sample(*draw(rng, faces, size)), f'{split}/{index:05}.jpg'
    Image.fromarray(sample.pixels).save(root / name, quality=90)
    return _compact(dict(img_path=name, **sample.labels()))


def _run(job: Callable[[int], str], count: int, workers: int) -> Iterator[str]:
    if workers == 1:
        yield from map(job, range(count))
        return
    with ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(job,)) as pool:
        yield from pool.map(_run_worker_job, range(count), chunksize=8)


def _start_worker(job: Callable[[int], str]) -> None:
    """The job holds the fonts and photos, so it is sent once and not with every image."""
    global _worker_job
    _worker_job = job
    cv2.setNumThreads(1)


def _run_worker_job(index: int) -> str:
    return _worker_job(index)


def training_photos(root: Path) -> list[tuple[Path, list[dict[str, Any]]]]:
    """Each image of a prepared training split, with its labels."""
    labels = json.loads((root / 'textdet_train.json').read_text(encoding='utf-8'))
    return [(root / image['img_path'], image['instances']) for image in labels['data_list']]
