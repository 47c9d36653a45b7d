"""Modulated deformable convolution as a bilinear gather and one matrix product.

Zhu et al., "Deformable ConvNets v2", CVPR 2019.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from .sampling import Sampler, choose_sampler

Pair = tuple[int, int]

# Columns of about this many elements stay in a CPU's cache between the gather and the product.
_CACHED_ELEMENTS = 1 << 22


def deform_conv2d(
    features: Tensor,
    offset: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Pair = (1, 1),
    padding: Pair = (0, 0),
    dilation: Pair = (1, 1),
    *,
    mask: Tensor,
    sampler: Sampler | None = None,
) -> Tensor:
    """Compute what `torchvision.ops.deform_conv2d` does, in channels-last memory.

    Args:
        features: (N, C, H, W).
        offset: (N, 2·G·K, H', W'), a (dy, dx) for each of G offset groups and K kernel taps.
        weight: (C', C / groups, kernel height, kernel width).
        mask: (N, G·K, H', W'), the factor of each sample.
        sampler: The gather to use; by default the fastest for the device.

    Returns:
        (N, C', H', W').
    """
    batch, channels, height, width = features.shape
    kernel = [int(side) for side in weight.shape[2:]]
    taps = kernel[0] * kernel[1]
    offset_groups = int(mask.shape[1]) // taps
    groups = channels // weight.shape[1]
    # Half precision cannot tell neighbouring pixels apart on a large map.
    exact = torch.promote_types(offset.dtype, torch.float32)
    rows, cols = (
        _tap_positions(exact, features.device, *geometry)
        for geometry in zip((height, width), kernel, stride, padding, dilation, strict=True)
    )
    out_size = (rows.shape[0], cols.shape[0])
    expected = (batch, 2 * offset_groups * taps, *out_size)
    if offset.shape != expected or mask.shape != (batch, offset_groups * taps, *out_size):
        raise ValueError(
            f'offset must have the shape {expected} and mask half as many channels, '
            f'got {tuple(offset.shape)} and {tuple(mask.shape)}'
        )

    def by_tap(values: Tensor) -> Tensor:
        """(N, G·K, H', W') to (N, H', W', K, G)."""
        return (
            values.reshape(batch, offset_groups, taps, *out_size).permute(0, 3, 4, 2, 1).to(exact)
        )

    y = by_tap(offset[:, 0::2]) + rows.repeat_interleave(kernel[1], 1)[:, None, :, None]
    x = by_tap(offset[:, 1::2]) + cols.repeat(1, kernel[0])[:, :, None]
    factor = by_tap(mask)
    if torch.onnx.is_in_onnx_export():
        return _with_standard_operators(features, y, x, factor, weight, bias)
    pixels = features.permute(0, 2, 3, 1).contiguous().unflatten(3, (offset_groups, -1))
    matrix = weight.permute(0, 2, 3, 1).flatten(1)[:, :, None, None]
    sample = sampler or choose_sampler(features)

    def convolve(y: Tensor, x: Tensor, factor: Tensor) -> Tensor:
        columns = sample(pixels, y, x, factor).flatten(4).unflatten(4, (groups, -1))
        columns = columns.transpose(3, 4).flatten(3).permute(0, 3, 1, 2)
        # Unlike F.linear, a 1×1 convolution has groups and runs at full speed on AMD processors.
        return F.conv2d(columns, matrix, bias, groups=groups)

    if features.device.type != 'cpu' or torch.is_grad_enabled():
        return convolve(y, x, factor)
    band = max(1, _CACHED_ELEMENTS // (batch * out_size[1] * taps * channels))
    bands = zip(y.split(band, 1), x.split(band, 1), factor.split(band, 1), strict=True)
    return torch.cat([convolve(*positions) for positions in bands], dim=2)


def _with_standard_operators(
    features: Tensor, y: Tensor, x: Tensor, factor: Tensor, weight: Tensor, bias: Tensor | None
) -> Tensor:
    """The same in ONNX's GridSample and Conv, channels first."""
    batch, channels, height, width = features.shape
    _, out_height, out_width, taps, offset_groups = y.shape

    def by_group(values: Tensor) -> Tensor:
        """(N, H', W', K, G) to (N·G, K·H', W')."""
        return values.permute(0, 4, 3, 1, 2).reshape(-1, taps * out_height, out_width)

    grid = torch.stack([(2 * by_group(x) + 1) / width, (2 * by_group(y) + 1) / height], 3) - 1
    sources = features.reshape(batch * offset_groups, -1, height, width)
    samples = F.grid_sample(sources, grid, align_corners=False) * by_group(factor)[:, None]
    columns = samples.reshape(batch, -1, out_height, out_width)
    groups = int(channels) // int(weight.shape[1])
    return F.conv2d(columns, weight.flatten(1)[:, :, None, None], bias, groups=groups)


def _tap_positions(
    dtype: torch.dtype,
    device: torch.device,
    size: int,
    kernel: int,
    stride: int,
    padding: int,
    dilation: int,
) -> Tensor:
    """Where a plain convolution reads along one axis, as (outputs, kernel)."""
    reach = dilation * (kernel - 1)
    starts = torch.arange(-padding, size + padding - reach, stride, dtype=dtype, device=device)
    return starts[:, None] + torch.arange(0, reach + 1, dilation, dtype=dtype, device=device)
