"""Time decoding and the metric beside MMOCR.

python benchmarks/scoring.py CONFIG CHECKPOINT
"""

import argparse
from collections.abc import Iterator
from functools import partial

import cv2
import torch
from mmocr.registry import METRICS, MODELS
from mmocr.structures import TextDetDataSample
from predictions import Prediction, decode, perfect_map, predict
from timing import Case, make_page, median_milliseconds, print_table


def page(words: int) -> Prediction:
    """Blurred, as a network's map is."""
    sample = make_page(words)
    return torch.from_numpy(cv2.GaussianBlur(perfect_map(sample).numpy(), (0, 0), 1)), sample


def evaluate(kind: str, sample: TextDetDataSample) -> None:
    metric = METRICS.build(dict(type=kind))
    metric.process(None, [sample.to_dict()])
    metric.evaluate(1)


def cases(photos: list[Prediction]) -> Iterator[Case]:
    for name, maps in [('photos', photos), ('a page of 2,000 words', [page(2000)])]:
        for shape in ('poly', 'quad'):
            runs = [
                partial(decode, MODELS.build(dict(type=kind, text_repr_type=shape)), maps)
                for kind in ('DBPostprocessor', 'DBPlusPostprocessor')
            ]
            yield Case(f'Decoding {name}, {shape}', *runs, items=len(maps))
    (sample,) = decode(MODELS.build(dict(type='DBPlusPostprocessor')), [page(500)])
    runs = [partial(evaluate, kind, sample) for kind in ('HmeanIOUMetric', 'TextDetMetric')]
    yield Case('Scoring a page of 500 words', *runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('config')
    parser.add_argument('checkpoint')
    args = parser.parse_args()
    print_table(cases(predict(args.config, args.checkpoint, count=40)), repeats=3)

    inputs = {f'A page of {words:,} words': page(words) for words in (2000, 20_000)}
    for peak in (1, 0.45):
        inputs[f'Uniform noise up to {peak}, 1000×1000'] = (
            peak * torch.rand(1000, 1000),
            make_page(1000),
        )
    ours = MODELS.build(dict(type='DBPlusPostprocessor'))
    for name, prediction in inputs.items():
        (milliseconds,) = median_milliseconds([partial(decode, ours, [prediction])], repeats=1)
        print(f'{name}: {milliseconds:.0f} ms')


if __name__ == '__main__':
    main()
