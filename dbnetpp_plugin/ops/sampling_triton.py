"""The bilinear gather as Triton kernels; `sampling.sample_portable` defines the result."""

from collections.abc import Callable
from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor

# With a larger tile, the backward kernel spills registers.
_TILE_ELEMENTS = 512
_MAX_TILE_CHANNELS = 128


@triton.jit
def _corner(
    sample: tl.tensor,
    y: tl.tensor,
    x: tl.tensor,
    per_image: tl.tensor,
    height: tl.tensor,
    width: tl.tensor,
    groups: tl.tensor,
    DOWN: tl.constexpr,
    RIGHT: tl.constexpr,
) -> tuple:
    """One of a sample's four pixels: its index, whether it exists, its two weights."""
    top = tl.floor(y)
    left = tl.floor(x)
    row = top + DOWN
    col = left + RIGHT
    exists = (row >= 0) & (row < height) & (col >= 0) & (col < width)
    row_index = sample // per_image * height + tl.where(exists, row, 0).to(tl.int64)
    pixel = (row_index * width + tl.where(exists, col, 0).to(tl.int64)) * groups + sample % groups
    row_weight = y - top if DOWN else 1 - (y - top)
    col_weight = x - left if RIGHT else 1 - (x - left)
    return pixel, exists, row_weight, col_weight


@triton.jit
def gather_kernel(
    pixels_ptr: tl.tensor,
    y_ptr: tl.tensor,
    x_ptr: tl.tensor,
    factor_ptr: tl.tensor,
    out_ptr: tl.tensor,
    count: tl.tensor,
    per_image: tl.tensor,
    height: tl.tensor,
    width: tl.tensor,
    groups: tl.tensor,
    CHANNELS: tl.constexpr,
    TILE_SAMPLES: tl.constexpr,
    TILE_CHANNELS: tl.constexpr,
) -> None:
    sample = tl.program_id(0).to(tl.int64) * TILE_SAMPLES + tl.arange(0, TILE_SAMPLES)[:, None]
    live = sample < count
    y = tl.load(y_ptr + sample, live, 0.0)
    x = tl.load(x_ptr + sample, live, 0.0)
    factor = tl.load(factor_ptr + sample, live, 0.0)
    for start in range(0, CHANNELS, TILE_CHANNELS):
        channel = start + tl.arange(0, TILE_CHANNELS)[None, :]
        tile = live & (channel < CHANNELS)
        total = tl.zeros((TILE_SAMPLES, TILE_CHANNELS), tl.float32)
        for corner in tl.static_range(4):
            pixel, exists, row_weight, col_weight = _corner(
                sample, y, x, per_image, height, width, groups, corner // 2, corner % 2
            )
            value = tl.load(pixels_ptr + pixel * CHANNELS + channel, tile & exists, 0.0)
            total += value.to(tl.float32) * (row_weight * col_weight)
        tl.store(out_ptr + sample * CHANNELS + channel, total * factor, tile)


@triton.jit
def scatter_kernel(
    pixels_ptr: tl.tensor,
    y_ptr: tl.tensor,
    x_ptr: tl.tensor,
    factor_ptr: tl.tensor,
    upstream_ptr: tl.tensor,
    pixels_grad_ptr: tl.tensor,
    y_grad_ptr: tl.tensor,
    x_grad_ptr: tl.tensor,
    factor_grad_ptr: tl.tensor,
    count: tl.tensor,
    per_image: tl.tensor,
    height: tl.tensor,
    width: tl.tensor,
    groups: tl.tensor,
    CHANNELS: tl.constexpr,
    TILE_SAMPLES: tl.constexpr,
    TILE_CHANNELS: tl.constexpr,
) -> None:
    sample = tl.program_id(0).to(tl.int64) * TILE_SAMPLES + tl.arange(0, TILE_SAMPLES)[:, None]
    live = sample < count
    y = tl.load(y_ptr + sample, live, 0.0)
    x = tl.load(x_ptr + sample, live, 0.0)
    factor = tl.load(factor_ptr + sample, live, 0.0)
    y_grad = tl.zeros((TILE_SAMPLES, 1), tl.float32)
    x_grad = tl.zeros((TILE_SAMPLES, 1), tl.float32)
    factor_grad = tl.zeros((TILE_SAMPLES, 1), tl.float32)
    for start in range(0, CHANNELS, TILE_CHANNELS):
        channel = start + tl.arange(0, TILE_CHANNELS)[None, :]
        tile = live & (channel < CHANNELS)
        upstream = tl.load(upstream_ptr + sample * CHANNELS + channel, tile, 0.0).to(tl.float32)
        for corner in tl.static_range(4):
            pixel, exists, row_weight, col_weight = _corner(
                sample, y, x, per_image, height, width, groups, corner // 2, corner % 2
            )
            address = pixel * CHANNELS + channel
            value = tl.load(pixels_ptr + address, tile & exists, 0.0).to(tl.float32)
            share = upstream * (row_weight * col_weight * factor)
            tl.atomic_add(pixels_grad_ptr + address, share, tile & exists, sem='relaxed')
            agreement = tl.sum(upstream * value, axis=1)[:, None]
            y_grad += agreement * col_weight * (corner // 2 * 2 - 1)
            x_grad += agreement * row_weight * (corner % 2 * 2 - 1)
            factor_grad += agreement * row_weight * col_weight
    tl.store(y_grad_ptr + sample, y_grad * factor, live)
    tl.store(x_grad_ptr + sample, x_grad * factor, live)
    tl.store(factor_grad_ptr + sample, factor_grad, live)


def _launch(kernel: Any, pixels: Tensor, y: Tensor, *others: Tensor) -> None:
    batch, height, width, groups, channels = pixels.shape
    tile_channels = min(triton.next_power_of_2(channels), _MAX_TILE_CHANNELS)
    tile_samples = _TILE_ELEMENTS // tile_channels
    tensors = [tensor.contiguous() for tensor in (pixels, y, *others)]
    sizes = (y.numel(), y.numel() // batch, height, width, groups)
    with torch.cuda.device_of(pixels):
        kernel[(triton.cdiv(y.numel(), tile_samples),)](
            *tensors, *sizes, channels, tile_samples, tile_channels
        )


def _empty_samples(pixels: Tensor, y: Tensor, x: Tensor, factor: Tensor) -> Tensor:
    return pixels.new_empty(*y.shape, pixels.shape[-1])


def _zero_gradients(
    pixels: Tensor, y: Tensor, x: Tensor, factor: Tensor, upstream: Tensor
) -> list[Tensor]:
    """All in fp32: thousands of atomic additions in half precision would lose the small ones."""
    return [y.new_zeros(tensor.shape) for tensor in (pixels, y, x, factor)]


@torch.library.custom_op('dbnetpp::sample', mutates_args=())
def _sample(pixels: Tensor, y: Tensor, x: Tensor, factor: Tensor) -> Tensor:
    samples = _empty_samples(pixels, y, x, factor)
    _launch(gather_kernel, pixels, y, x, factor, samples)
    return samples


@torch.library.custom_op('dbnetpp::sample_backward', mutates_args=())
def _sample_backward(
    pixels: Tensor, y: Tensor, x: Tensor, factor: Tensor, upstream: Tensor
) -> list[Tensor]:
    gradients = _zero_gradients(pixels, y, x, factor, upstream)
    _launch(scatter_kernel, pixels, y, x, factor, upstream, *gradients)
    return gradients


def _save_inputs(ctx: Any, inputs: tuple[Tensor, ...], output: Tensor) -> None:
    ctx.save_for_backward(*inputs)


def _backward(ctx: Any, upstream: Tensor) -> tuple[Tensor, ...]:
    pixels_grad, *position_grads = _sample_backward(*ctx.saved_tensors, upstream)
    return pixels_grad.to(upstream.dtype), *position_grads


_sample.register_fake(_empty_samples)
_sample_backward.register_fake(_zero_gradients)
_sample.register_autograd(_backward, setup_context=_save_inputs)

sample_triton: Callable[[Tensor, Tensor, Tensor, Tensor], Tensor] = _sample
