"""Time this plugin beside stock MMOCR on the CPU, and compare each ratio with its target.

python benchmarks/versus_stock.py --labels data/ctw1500/textdet_train.json
"""

import argparse
import copy
import json
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
import torchvision
from mmengine import Config
from mmengine.hub import get_config
from mmengine.optim import OptimWrapper
from mmengine.registry import init_default_scope
from mmengine.structures import InstanceData
from mmocr.registry import MODELS
from mmocr.structures import TextDetDataSample
from stock_dcn import compiled_dcnv2
from torch import nn

from dbnetpp_plugin import shipped_configs
from dbnetpp_plugin.ops.deform_conv import deform_conv2d

STOCK_CONFIG = 'mmocr::textdet/dbnetpp/_base_dbnetpp_resnet50-dcnv2_fpnc.py'
WIDTHS = {'R18': [64, 128, 256, 512], 'R50': [256, 512, 1024, 2048]}


class Case(NamedTuple):
    name: str
    target: float
    stock: Callable[[], object]
    ours: Callable[[], object]
    items: int = 1


def forward(function: Callable, *inputs: object) -> None:
    with torch.no_grad():
        function(*inputs)


def with_backward(function: Callable, *inputs: object) -> None:
    output = function(*inputs)
    output.backward(torch.ones_like(output))


def feature_map(*shape: int) -> tuple[torch.Tensor, torch.Tensor]:
    """The same values as stock's network and as ours hand them over."""
    plain = torch.randn(*shape)
    last = plain.contiguous(memory_format=torch.channels_last)
    return plain.requires_grad_(), last.requires_grad_()


def neck_cases(_: Path) -> Iterator[Case]:
    for backbone, batch, height, width, run in [
        ('R50', 1, 800, 1088, forward),
        ('R18', 1, 736, 992, forward),
        ('R50', 1, 320, 320, forward),
        ('R50', 2, 640, 640, with_backward),
    ]:
        options = dict(
            in_channels=WIDTHS[backbone], asf_cfg=dict(attention_type='ScaleChannelSpatial')
        )
        levels = [
            feature_map(batch, channels, height >> (2 + level), width >> (2 + level))
            for level, channels in enumerate(WIDTHS[backbone])
        ]
        runs = [
            partial(run, MODELS.build(dict(type=kind, **options)), inputs)
            for kind, inputs in zip(('FPNC', 'ASFNeck'), zip(*levels, strict=True), strict=True)
        ]
        name = f'Neck, {backbone}, {batch}×{height}×{width}, {run.__name__.replace("_", " ")}'
        yield Case(name, 2, *runs)


def dcn_cases(_: Path) -> Iterator[Case]:
    for channels, height, width in [(128, 100, 136), (256, 50, 68), (512, 25, 34)]:
        weight = torch.randn(channels, channels, 3, 3, requires_grad=True)
        inputs = [feature_map(1, depth, height, width) for depth in (channels, 18, 9)]
        runs = [
            partial(with_backward, partial(operator, padding=(1, 1), mask=mask), x, offset, weight)
            for operator, x, offset, mask in zip(
                (torchvision.ops.deform_conv2d, deform_conv2d), *inputs, strict=True
            )
        ]
        yield Case(f'DCNv2, {channels}×{height}×{width}, with backward (torchvision)', 8, *runs)


def read_samples(labels: Path, count: int, height: int, width: int = 0) -> list[TextDetDataSample]:
    """Evenly spaced images' labels, resized; without a width, in proportion."""
    images = json.loads(labels.read_text(encoding='utf-8'))['data_list']
    samples = []
    for image in images[:: max(1, len(images) // count)][:count]:
        shape = (height, width or round(image['width'] * height / image['height']))
        scale = np.float32([shape[1] / image['width'], shape[0] / image['height']])
        instances = InstanceData(
            polygons=[
                (np.float32(instance['polygon']).reshape(-1, 2) * scale).flatten()
                for instance in image['instances']
            ],
            ignored=torch.tensor([bool(instance['ignore']) for instance in image['instances']]),
        )
        samples.append(TextDetDataSample(gt_instances=instances, metainfo=dict(img_shape=shape)))
    return samples


def label_cases(labels: Path) -> Iterator[Case]:
    def draw(loss: nn.Module, copies: list[list[TextDetDataSample]]) -> None:
        for sample in copies.pop():
            loss.get_targets([sample])

    for height in (800, 1024):
        samples = read_samples(labels, 100, height)
        # Stock overwrites the polygons that it is given.
        runs = [
            partial(draw, MODELS.build(dict(type=kind)), [copy.deepcopy(samples) for _ in range(9)])
            for kind in ('DBModuleLoss', 'DBPlusLoss')
        ]
        yield Case(f'Labels, height {height}, an image', 25, *runs, items=len(samples))


def model_cases(labels: Path) -> Iterator[Case]:
    stock_config = get_config(STOCK_CONFIG).model
    stock_config.backbone.dcn.type = compiled_dcnv2()
    stock = MODELS.build(stock_config)
    ours = MODELS.build(
        Config.fromfile(shipped_configs.by_name()['dbnetpp_r50_dcnv2_ctw1500']).model
    )
    for name, parameter in stock.named_parameters():
        if 'conv_offset.bias' in name:
            nn.init.normal_(parameter)  # Trained offsets are not whole pixels.
    ours.load_state_dict(stock.state_dict())

    for height, width in [(800, 1088), (320, 320)]:
        image = torch.randn(1, 3, height, width)
        runs = [partial(forward, model.eval(), image) for model in (stock, ours)]
        yield Case(f'R50-DCNv2, 1×{height}×{width}, forward', 3, *runs)

    samples = read_samples(labels, 2, 640, 640)
    images = [torch.randint(256, (3, 640, 640), dtype=torch.uint8) for _ in samples]

    def step(model: nn.Module, optimiser: OptimWrapper) -> None:
        model.train_step(dict(inputs=images, data_samples=copy.deepcopy(samples)), optimiser)

    runs = [
        partial(step, model.train(), OptimWrapper(torch.optim.SGD(model.parameters(), 1e-4, 0.9)))
        for model in (stock, ours)
    ]
    yield Case('R50-DCNv2, 2×640×640, training step with labels', 4, *runs)


def median_milliseconds(case: Case, repeats: int) -> list[float]:
    """Alternate the two, so that a busy moment hits both; the first round warms up."""
    seconds: list[list[float]] = [[], []]
    for _ in range(1 + repeats):
        for run, record in zip((case.stock, case.ours), seconds, strict=True):
            start = time.perf_counter()
            run()
            record.append(time.perf_counter() - start)
    return [1000 * statistics.median(record[1:]) / case.items for record in seconds]


def main() -> None:
    groups = dict(neck=neck_cases, dcn=dcn_cases, labels=label_cases, model=model_cases)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--labels', type=Path, required=True, help="CTW1500 in MMOCR's JSON")
    parser.add_argument('--only', nargs='+', choices=groups, default=list(groups))
    parser.add_argument('--repeats', type=int, choices=range(1, 9), default=3)
    args = parser.parse_args()
    torch.set_num_threads(2)
    torch.manual_seed(0)
    init_default_scope('mmocr')

    print('| Case | Stock, ms | Ours, ms | Ratio | Target |\n|---|--:|--:|--:|--:|')
    for group in args.only:
        for case in groups[group](args.labels):
            stock, ours = median_milliseconds(case, args.repeats)
            verdict = '' if stock / ours >= case.target else ', missed'
            print(
                f'| {case.name} | {stock:.0f} | {ours:.1f} | {stock / ours:.1f}× '
                f'| {case.target}×{verdict} |',
                flush=True,
            )


if __name__ == '__main__':
    main()
