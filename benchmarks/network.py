"""Time the network and its labels beside MMOCR on two CPU cores.

python benchmarks/network.py --labels data/ctw1500/textdet_train.json
"""

import argparse
import copy
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path

import torch
import torchvision
from mmcv_dcn import compiled_dcnv2
from mmengine import Config
from mmengine.hub import get_config
from mmengine.optim import OptimWrapper
from mmocr.registry import MODELS, TRANSFORMS
from mmocr.structures import TextDetDataSample
from timing import Case, print_table, read_samples
from torch import nn

from dbnetpp_plugin import shipped_configs
from dbnetpp_plugin.ops.deform_conv import deform_conv2d

MMOCR_CONFIG = 'mmocr::textdet/dbnetpp/_base_dbnetpp_resnet50-dcnv2_fpnc.py'
WIDTHS = {'R18': [64, 128, 256, 512], 'R50': [256, 512, 1024, 2048]}


def forward(function: Callable, *inputs: object) -> None:
    with torch.no_grad():
        function(*inputs)


def with_backward(function: Callable, *inputs: object) -> None:
    output = function(*inputs)
    output.backward(torch.ones_like(output))


def feature_map(*shape: int) -> tuple[torch.Tensor, torch.Tensor]:
    """The same values as MMOCR's network and as ours hand them over."""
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
        yield Case(name, *runs)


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
        yield Case(f'DCNv2, {channels}×{height}×{width}, with backward (torchvision)', *runs)


def label_cases(labels: Path) -> Iterator[Case]:
    def draw(method: Callable, copies: list[list[TextDetDataSample]]) -> None:
        for sample in copies.pop():
            method([sample])

    theirs, ours = (MODELS.build(dict(type=kind)) for kind in ('DBModuleLoss', 'DBPlusLoss'))
    transform = TRANSFORMS.build(dict(type='DBLabels'))
    methods = {
        'DBLabels': lambda batch: transform(dict(data_samples=batch[0])),
        'get_targets': ours.get_targets,
    }
    for height, (name, method) in product((800, 1024), methods.items()):
        samples = read_samples(labels, 50, height)
        # MMOCR overwrites the polygons that it is given.
        runs = [
            partial(draw, drawing, [copy.deepcopy(samples) for _ in range(9)])
            for drawing in (theirs.get_targets, method)
        ]
        yield Case(f'Labels by `{name}`, height {height}, per image', *runs, items=len(samples))


def model_cases(labels: Path) -> Iterator[Case]:
    mmocr_config = get_config(MMOCR_CONFIG).model
    mmocr_config.backbone.dcn.type = compiled_dcnv2()
    theirs = MODELS.build(mmocr_config)
    ours = MODELS.build(
        Config.fromfile(shipped_configs.by_name()['dbnetpp_r50_dcnv2_ctw1500']).model
    )
    for name, parameter in theirs.named_parameters():
        if 'conv_offset.bias' in name:
            nn.init.normal_(parameter)  # Trained offsets are not whole pixels.
    ours.load_state_dict(theirs.state_dict())

    for height, width in [(800, 1088), (320, 320)]:
        image = torch.randn(1, 3, height, width)
        runs = [partial(forward, model.eval(), image) for model in (theirs, ours)]
        yield Case(f'R50-DCNv2, 1×{height}×{width}, forward', *runs)

    samples = read_samples(labels, 2, 640, 640)
    images = [torch.randint(256, (3, 640, 640), dtype=torch.uint8) for _ in samples]

    def step(model: nn.Module, optimiser: OptimWrapper) -> None:
        model.train_step(dict(inputs=images, data_samples=copy.deepcopy(samples)), optimiser)

    runs = [
        partial(step, model.train(), OptimWrapper(torch.optim.SGD(model.parameters(), 1e-4, 0.9)))
        for model in (theirs, ours)
    ]
    yield Case('R50-DCNv2, 2×640×640, training step with labels', *runs)


def main() -> None:
    groups = dict(neck=neck_cases, dcn=dcn_cases, labels=label_cases, model=model_cases)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--labels', type=Path, required=True, help="CTW1500 in MMOCR's JSON")
    parser.add_argument('--only', nargs='+', choices=groups, default=list(groups))
    parser.add_argument('--repeats', type=int, choices=range(1, 9), default=3)
    args = parser.parse_args()
    torch.set_num_threads(2)
    torch.manual_seed(0)
    print_table((case for name in args.only for case in groups[name](args.labels)), args.repeats)


if __name__ == '__main__':
    main()
