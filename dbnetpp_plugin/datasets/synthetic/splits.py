"""Writing generated images and their labels in MMOCR's format."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from ..formats.mmocr_json import metainfo_for
from .curved_words import draw_curved_words
from .fonts import Face, built_in_faces, faces_in
from .words import Word

Painter = Callable[[np.random.Generator, Sequence[Face], int], tuple[np.ndarray, list[Word]]]

SPLITS = ('train', 'test')


def write_split(
    root: Path,
    split: str,
    count: int,
    size: int,
    draw: Painter = draw_curved_words,
    fonts: Path | None = None,
    classes: Sequence[str] = (),
) -> None:
    """Write `count` images and `textdet_<split>.json`; equal arguments give equal files."""
    faces = faces_in(fonts, held_back=split == 'test') if fonts else built_in_faces()
    (root / split).mkdir(parents=True, exist_ok=True)
    images = []
    for index in range(count):
        pixels, words = draw(np.random.default_rng([SPLITS.index(split), index]), faces, size)
        name = f'{split}/{index:05}.jpg'
        Image.fromarray(pixels).save(root / name, quality=90)
        instances = [_as_instance(word) for word in words]
        images.append(dict(img_path=name, height=size, width=size, instances=instances))
    labels = json.dumps(dict(metainfo=metainfo_for(classes), data_list=images))
    (root / f'textdet_{split}.json').write_text(labels, encoding='utf-8')


def _as_instance(word: Word) -> dict[str, Any]:
    outline = word.outline.astype(float).round(2)
    return dict(
        polygon=outline.flatten().tolist(),
        bbox=[*outline.min(axis=0).tolist(), *outline.max(axis=0).tolist()],
        bbox_label=word.label,
        ignore=word.ignore,
        text=word.text,
    )


def training_photos(root: Path) -> list[tuple[Path, list[dict[str, Any]]]]:
    """Each image of a prepared training split, with its labels."""
    labels = json.loads((root / 'textdet_train.json').read_text(encoding='utf-8'))
    return [(root / image['img_path'], image['instances']) for image in labels['data_list']]
