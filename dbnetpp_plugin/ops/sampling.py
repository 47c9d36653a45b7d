"""The bilinear gather of deformable convolution: the portable path, and the choice of path."""

from collections.abc import Callable
from importlib.util import find_spec

import torch
import torch.nn.functional as F
from torch import Tensor

from ..fallback import passes_check

Sampler = Callable[[Tensor, Tensor, Tensor, Tensor], Tensor]

_HAS_TRITON = find_spec('triton') is not None
_TRITON_TOLERANCE = {torch.float32: 1e-4, torch.float16: 1e-2, torch.bfloat16: 5e-2}
_checked_samplers: dict[tuple[torch.device, torch.dtype, int], Sampler] = {}


def sample_portable(pixels: Tensor, y: Tensor, x: Tensor, factor: Tensor) -> Tensor:
    """Interpolate `pixels` at (y, x), with zeros outside, and multiply by `factor`.

    Args:
        pixels: (N, H, W, G, C), contiguous.
        y, x, factor: (N, H', W', K, G) in full precision; whole numbers hit pixels.

    Returns:
        (N, H', W', K, G, C) in the type of `pixels`.
    """
    batch, height, width, groups, channels = pixels.shape
    rows, row_weights = _neighbours(y, height)
    cols, col_weights = _neighbours(x, width)
    image = torch.arange(batch, device=pixels.device).view(-1, 1, 1, 1, 1)
    origin = image * (height * width * groups) + torch.arange(groups, device=pixels.device)
    rows = rows * (width * groups) + origin
    corners = (rows[:, None] + cols * groups).view(4, -1)
    weights = ((row_weights * factor)[:, None] * col_weights).view(4, -1)
    # The gather is three times as fast in bf16, but its gradients need full precision.
    if pixels.is_cpu and pixels.dtype == torch.bfloat16 and not torch.is_grad_enabled():
        weights = weights.bfloat16()
    samples = F.embedding_bag(
        torch.stack(corners.unbind(), dim=1),
        pixels.view(-1, channels).to(weights.dtype),
        per_sample_weights=torch.stack(weights.unbind(), dim=1),
        mode='sum',
    )
    return samples.view(*y.shape, channels).to(pixels.dtype)


def _neighbours(position: Tensor, size: int) -> tuple[Tensor, Tensor]:
    """The index and weight of the pixels before and after each position, along a new first axis."""
    position = position.contiguous().clamp(-2, size + 1)
    before = position.detach().floor()
    fraction = position - before
    index = torch.stack([before, before + 1]).long()
    inside = index.clamp(0, size - 1)
    return inside, torch.stack([1 - fraction, fraction]) * (inside == index)


def choose_sampler(features: Tensor) -> Sampler:
    """The Triton gather on CUDA, once it has agreed there with the portable one."""
    if not (features.is_cuda and _HAS_TRITON and features.dtype in _TRITON_TOLERANCE):
        return sample_portable
    key = (features.device, features.dtype, features.shape[1])
    if key not in _checked_samplers:
        _checked_samplers[key] = checked_triton_sampler(*key)
    return _checked_samplers[key]


def checked_triton_sampler(device: torch.device, dtype: torch.dtype, channels: int) -> Sampler:
    """The Triton gather if its values and gradients are right, else the portable one."""

    def compare() -> None:
        tolerance = _TRITON_TOLERANCE[dtype]
        torch.testing.assert_close(
            _probe(_triton_sampler(), device, dtype, channels),
            _probe(sample_portable, device, dtype, channels),
            rtol=tolerance,
            atol=tolerance,
        )

    name = f'The Triton kernel of FastDCNv2, on {device} in {dtype},'
    return _triton_sampler() if passes_check(compare, name, 'plain PyTorch') else sample_portable


def _triton_sampler() -> Sampler:
    from .sampling_triton import sample_triton

    return sample_triton


@torch.inference_mode(False)
@torch.enable_grad()
def _probe(
    sample: Sampler, device: torch.device, dtype: torch.dtype, channels: int
) -> list[Tensor]:
    """Values and gradients on a small fixed input; the global random state is left alone."""
    generator = torch.Generator().manual_seed(0)
    pixels = torch.randn(2, 5, 7, 1, channels, generator=generator).to(dtype)
    y, x, factor = torch.rand(3, 2, 3, 3, 9, 1, generator=generator)
    upstream = torch.randn(*y.shape, channels, generator=generator).to(device, dtype)
    inputs = [t.to(device).requires_grad_() for t in (pixels, 9 * y - 2, 11 * x - 2, factor)]
    samples = sample(*inputs)
    return [samples, *torch.autograd.grad(samples, inputs, upstream)]
