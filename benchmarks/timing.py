"""Timing MMOCR's code and ours side by side."""

import json
import statistics
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from mmengine.registry import init_default_scope
from mmengine.structures import InstanceData
from mmocr.structures import TextDetDataSample

import dbnetpp_plugin  # noqa: F401

init_default_scope('mmocr')


class Case(NamedTuple):
    name: str
    theirs: Callable[[], object]
    ours: Callable[[], object]
    items: int = 1


def print_table(cases: Iterable[Case], repeats: int) -> None:
    print('| Case | MMOCR, ms | Ours, ms | Ratio |\n|---|--:|--:|--:|')
    for case in cases:
        theirs, ours = median_milliseconds([case.theirs, case.ours], repeats)
        print(
            f'| {case.name} | {theirs / case.items:.1f} | {ours / case.items:.1f} '
            f'| {theirs / ours:.1f}× |',
            flush=True,
        )


def median_milliseconds(runs: list[Callable[[], object]], repeats: int) -> list[float]:
    """Alternate the runs, so that a busy moment hits all; the first round warms up."""
    seconds: list[list[float]] = [[] for _ in runs]
    for _ in range(1 + repeats):
        for run, record in zip(runs, seconds, strict=True):
            start = time.perf_counter()
            run()
            record.append(time.perf_counter() - start)
    return [1000 * statistics.median(record[1:]) for record in seconds]


def make_sample(polygons: list[np.ndarray], shape: tuple[int, int]) -> TextDetDataSample:
    instances = InstanceData(polygons=polygons, ignored=torch.zeros(len(polygons), dtype=bool))
    return TextDetDataSample(
        gt_instances=instances, metainfo=dict(img_shape=shape, scale_factor=(1, 1))
    )


def read_samples(labels: Path, count: int, height: int, width: int = 0) -> list[TextDetDataSample]:
    """Evenly spaced images' real text, resized; without a width, in proportion."""
    images = json.loads(labels.read_text(encoding='utf-8'))['data_list']
    samples = []
    for image in images[:: max(1, len(images) // count)][:count]:
        shape = (height, width or round(image['width'] * height / image['height']))
        scale = np.float32([shape[1] / image['width'], shape[0] / image['height']])
        polygons = [
            (np.float32(instance['polygon']).reshape(-1, 2) * scale).flatten()
            for instance in image['instances']
            if not instance['ignore']
        ]
        samples.append(make_sample(polygons, shape))
    return samples


def make_page(words: int) -> TextDetDataSample:
    """Slightly slanted words of 18 px, twenty a line."""
    rng, polygons = np.random.default_rng(0), []
    for index in range(words):
        x, y = 10 + index % 20 * 90, 10 + index // 20 * 26
        width, slant = rng.uniform(30, 80), rng.uniform(-1, 1)
        polygons.append(
            np.float32([x, y, x + width, y + slant, x + width, y + 18 + slant, x, y + 18])
        )
    return make_sample(polygons, (words // 20 * 26 + 20, 1820))
