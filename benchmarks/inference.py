"""A checkpoint from image files to polygons, beside MMOCR's TextDetInferencer, with F for each.

python benchmarks/inference.py data/totaltext/textdet_test.json --model CKPT --short-side 800

Each detector is handed the whole list, and then single files.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import torch
from emulated_bf16 import EmulatedBFloat16
from mmcv_dcn import OPERATORS
from mmengine import Config
from mmengine.logging import MMLogger
from mmocr.apis import TextDetInferencer
from mmocr.registry import METRICS
from timing import median_milliseconds

from dbnetpp_plugin import TextDetector
from dbnetpp_plugin.config_search import configs_of_type
from dbnetpp_plugin.deployment.checkpoint import load_checkpoint
from dbnetpp_plugin.deployment.export import export
from dbnetpp_plugin.ops.precision import native_half
from dbnetpp_plugin.preparation.frames import read_header

Found = tuple[list[np.ndarray], list[float]]
Detect = Callable[[list[str]], list[Found]]

SINGLE_FILES = 4
MMOCR_TYPES = {
    'DBPlusNet': 'DBNet',
    'DBPlusDataPreprocessor': 'TextDetDataPreprocessor',
    'ASFNeck': 'FPNC',
    'DBPlusHead': 'DBHead',
    'DBPlusPostprocessor': 'DBPostprocessor',
}


def ours(model: str | Path | None, **options: object) -> Detect:
    detector = TextDetector(model, **options)
    return lambda files: [(found.polygons, found.scores) for found in detector(files)]


def in_emulated_bf16(model: str, **options: object) -> Detect:
    with EmulatedBFloat16():
        detector = TextDetector(model, precision='bfloat16', **options)

    def detect(files: list[str]) -> list[Found]:
        # One file a call, as the emulation holds only in this thread.
        with EmulatedBFloat16():
            return [(found.polygons, found.scores) for found in map(detector, files)]

    return detect


def theirs(checkpoint: str, short_side: int, operator: str) -> Detect:
    """The same weights in MMOCR's classes; only a deformable ResNet-18 has none."""
    loaded = load_checkpoint(checkpoint)
    config = Config.fromstring(loaded.meta['cfg'], '.py')
    config.model.det_head.module_loss = dict(type='DBModuleLoss')
    for kind, replacement in {**MMOCR_TYPES, 'FastDCNv2': OPERATORS[operator]()}.items():
        for part in configs_of_type(config.model, kind):
            part['type'] = replacement
    pipeline = [
        dict(type='LoadImageFromFile'),
        dict(type='Resize', scale=(4096, short_side), keep_ratio=True),
        dict(type='PackTextDetInputs', meta_keys=('ori_shape', 'img_shape', 'scale_factor')),
    ]
    config.update(default_scope='mmocr', test_dataloader=dict(dataset=dict(pipeline=pipeline)))
    inferencer = TextDetInferencer(config, checkpoint)

    def detect(files: list[str]) -> list[Found]:
        results = inferencer(files, progress_bar=False)['predictions']
        return [(result['polygons'], result['scores']) for result in results]

    return detect


def contenders(args: argparse.Namespace, folder: Path) -> Iterator[tuple[str, Detect]]:
    size = dict(short_side=args.short_side, tiles=False) if args.short_side else {}
    short_side = args.short_side or load_checkpoint(args.model).info.scaling.short_side
    yield 'MMOCR', theirs(args.model, short_side, args.dcn)
    yield 'Ours, fp32', ours(args.model, precision='float32', **size)
    if torch.cuda.is_available() or native_half(torch.device('cpu')):
        yield 'Ours, by default', ours(args.model, **size)
    else:
        yield 'Ours, emulated bf16', in_emulated_bf16(args.model, **size)
    if args.int8:
        for name, examples in (('ONNX', ()), ('ONNX, int8', args.int8)):
            export(args.model, folder / 'model.onnx', int8=examples)
            yield f'Ours, {name}', ours(folder / 'model.onnx', **size)


def hmean(images: list[dict], found: list[Found], score_thr: float) -> float:
    metric = METRICS.build(dict(type='TextDetMetric', score_thr=score_thr))
    for image, (polygons, scores) in zip(images, found, strict=True):
        truth = dict(
            polygons=[text['polygon'] for text in image['instances']],
            ignored=[text['ignore'] for text in image['instances']],
        )
        predicted = dict(polygons=polygons, scores=scores)
        metric.process(None, [dict(gt_instances=truth, pred_instances=predicted)])
    return 100 * metric.evaluate(len(images))['icdar/hmean']


def peak_gpu_memory() -> str:
    """In GiB, since the last call."""
    if not torch.cuda.is_available():
        return ''
    peak = torch.cuda.max_memory_reserved()
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    return f'{peak / 2**30:.1f}'


def cold_start(file: str, model: str) -> float:
    command = ['dbnetpp', 'detect', file, '--model', model]
    return median_milliseconds(
        [lambda: subprocess.run(command, check=True, capture_output=True)], 1
    )[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('labels', type=Path, help="a split in MMOCR's JSON")
    parser.add_argument('--model', required=True, help='a checkpoint')
    parser.add_argument('--short-side', type=int, help="by default the model's")
    parser.add_argument('--count', type=int, help='this many evenly spaced images')
    parser.add_argument('--int8', type=Path, nargs='+', help='also ONNX, calibrated on these')
    parser.add_argument('--dcn', choices=OPERATORS, default='mmcv', help="MMOCR's operator")
    args = parser.parse_args()
    MMLogger.get_instance('benchmark', log_level='ERROR')
    images = json.loads(args.labels.read_text(encoding='utf-8'))['data_list']
    # Labels lie on the stored pixels, and detections on the view.
    images = [i for i in images if read_header(args.labels.parent / i['img_path']).orientation == 1]
    images = images[:: len(images) // args.count][: args.count] if args.count else images
    files = [str(args.labels.parent / image['img_path']) for image in images]
    score_thr = TextDetector(args.model).info.score_thr
    print(f'{len(files)} images, {torch.get_num_threads()} threads')
    print(
        '| Detector | A folder, ms per image | Ratio | Single, ms | Ratio | F | GPU memory, GiB |'
    )
    print('|---|--:|--:|--:|--:|--:|--:|')
    peer = None
    with tempfile.TemporaryDirectory() as folder:
        for name, detect in contenders(args, Path(folder)):
            detect(files[:1])
            start = time.perf_counter()
            found = detect(files)
            middle = time.perf_counter()
            singles = [detect([file]) for file in files[:SINGLE_FILES]]
            seconds = [(middle - start) / len(files), (time.perf_counter() - middle) / len(singles)]
            peer = peer or seconds
            cells = [f'{1000 * s:.1f} | {p / s:.1f}×' for s, p in zip(seconds, peer, strict=True)]
            cells += [f'{hmean(images, found, score_thr):.1f}', peak_gpu_memory()]
            print(f'| {name} | {" | ".join(cells)} |', flush=True)
    print(f'`dbnetpp detect` on one file, from cold: {cold_start(files[0], args.model):.0f} ms')


if __name__ == '__main__':
    main()
