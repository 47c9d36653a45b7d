"""Compare each path that runs on a GPU with the portable path on the CPU.

python benchmarks/gpu_paths.py

Without a GPU, both sides run on the CPU, which only shows that this script works.
"""

import copy
import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from mmengine import Config
from mmengine.logging import MMLogger
from mmengine.optim import build_optim_wrapper
from mmocr.registry import MODELS
from timing import make_sample
from torch import Tensor, nn

from dbnetpp_plugin import bundled, config_path
from dbnetpp_plugin.deployment.checkpoint import load_checkpoint
from dbnetpp_plugin.images.probe import probe_image
from dbnetpp_plugin.models.fast_inference import fast_network
from dbnetpp_plugin.models.networks import plain_network
from dbnetpp_plugin.ops.deform_conv import deform_conv2d

HAS_GPU = torch.cuda.is_available()
DEVICE = torch.device('cuda' if HAS_GPU else 'cpu')
# Half precision is emulated on most processors, and too slow there.
PRECISIONS = ('float32', 'bfloat16', 'float16') if HAS_GPU else ('float32',)


class Check(NamedTuple):
    name: str
    error: float
    limit: float


def relative_error(values: list[Tensor], references: list[Tensor]) -> float:
    """The largest over the pairs. A NaN stays one, and passes no limit."""
    pairs = zip(values, references, strict=True)
    errors = [(value.cpu() - wanted).norm() / wanted.norm() for value, wanted in pairs]
    return torch.stack(errors).max().item()


def deformable_convolution() -> Iterator[Check]:
    def run(device: torch.device, dtype: torch.dtype) -> list[Tensor]:
        *inputs, upstream = (tensor.to(device, dtype).requires_grad_() for tensor in tensors)
        output = deform_conv2d(*inputs[:3], padding=(1, 1), mask=inputs[3])
        return [output, *torch.autograd.grad(output, inputs, upstream)]

    shapes = [(2, 96, 23, 31), (2, 18, 23, 31), (32, 96, 3, 3), (2, 9, 23, 31), (2, 32, 23, 31)]
    # Every precision holds these values exactly, so all read the same pixels.
    tensors = [(torch.randn(shape) * 32).round() / 32 for shape in shapes]
    expected = run(torch.device('cpu'), torch.float32)
    for name in PRECISIONS:
        error = relative_error(run(DEVICE, getattr(torch, name)), expected)
        yield Check(f'DCNv2 and its gradients, {name}', error, 1e-4 if name == 'float32' else 0.02)


def training_step() -> Iterator[Check]:
    def run(model: nn.Module, precision: str) -> tuple[list[Tensor], list[Tensor]]:
        inputs = model.data_preprocessor(copy.deepcopy(batch), True)
        device = inputs['inputs'].device
        with torch.autocast(device.type, getattr(torch, precision), precision != 'float32'):
            losses = list(model(**inputs, mode='loss').values())
        # Without a scale, fp16's small gradients would vanish.
        gradients = torch.autograd.grad(256 * sum(losses), list(model.parameters()))
        by_layer = [gradient for gradient in gradients if gradient.ndim > 1]
        return losses, by_layer

    config = Config.fromfile(config_path('dbnetpp_r18_dcnv2_totaltext.py')).model
    # With fixed statistics, a new network does not magnify rounding errors.
    model = MODELS.build(config).eval()
    for name, parameter in model.named_parameters():
        if 'conv_offset.bias' in name:
            nn.init.uniform_(parameter, 0.2, 0.8)
    image = torch.from_numpy(probe_image(128, 160)).permute(2, 0, 1)
    word = np.float32([8, 10, 90, 10, 90, 36, 8, 36])
    batch = dict(inputs=[image, image.flip(0)], data_samples=[make_sample([word], (128, 160))] * 2)
    losses, gradients = run(model, 'float32')
    model.to(DEVICE)
    for name in PRECISIONS:
        device_losses, device_gradients = run(model, name)
        yield Check(f'The losses of R18, {name}', relative_error(device_losses, losses), 0.02)
        if name == 'float32':
            error = relative_error(device_gradients, gradients)
            yield Check(f"Each layer's gradient, {name}", error, 0.05)
        else:
            whole = [[torch.cat([*map(torch.ravel, g)])] for g in (device_gradients, gradients)]
            yield Check(f'The whole gradient, {name}', relative_error(*whole), 0.2)


def optimizers() -> Iterator[Check]:
    def run(optimizer: dict, device: torch.device) -> list[Tensor]:
        model = copy.deepcopy(layer).to(device)
        config = dict(constructor='AutoOptimWrapperConstructor', optimizer=optimizer)
        wrapper = build_optim_wrapper(model, dict(config, dtype='float16'))
        for factor in (torch.inf, 1, 1):
            wrapper.update_params(factor * model.weight.square().sum())
        return [model.weight]

    layer = nn.Linear(64, 64, bias=False)
    for optimizer in (dict(type='SGD', lr=0.1, momentum=0.9), dict(type='AdamW', lr=0.01)):
        expected = run(dict(optimizer, foreach=False), torch.device('cpu'))
        error = relative_error(run(optimizer, DEVICE), expected)
        yield Check(f'Fused {optimizer["type"]} after an overflow', error, 1e-4)


@torch.no_grad()
def inference() -> Iterator[Check]:
    detector = load_checkpoint(bundled.NAME).detector
    pixels = torch.from_numpy(probe_image(256, 320)).permute(2, 0, 1)[None]
    # Enough of one size for a CUDA graph to be recorded and then replayed on new pixels.
    images = [(pixels.roll(9 * shift, 3) - 120.0) / 58 for shift in range(5)]
    expected = [out for image in images for out in plain_network(detector)(image)]
    for name in PRECISIONS:
        network = fast_network(detector.to(DEVICE), name)
        error = relative_error([out for i in images for out in network(i.to(DEVICE))], expected)
        yield Check(f"The bundled model's maps, {name}", error, 1e-3 if name == 'float32' else 0.1)


def main() -> None:
    MMLogger.get_instance('benchmark', log_level='ERROR')
    # Falling back to the portable path must not pass as agreeing with it.
    warnings.filterwarnings('error', '.*failed its check')
    torch.backends.cudnn.allow_tf32 = False
    torch.manual_seed(0)
    print('| Path | Relative error | Limit | |\n|---|--:|--:|---|')
    failures = 0
    for checks in (deformable_convolution, training_step, optimizers, inference):
        for name, error, limit in checks():
            failures += not error < limit
            verdict = 'passed' if error < limit else 'FAILED'
            print(f'| {name} | {error:.0e} | {limit:.0e} | {verdict} |', flush=True)
    raise SystemExit(failures)


if __name__ == '__main__':
    main()
