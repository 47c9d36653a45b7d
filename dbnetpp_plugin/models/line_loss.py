"""The losses on what the line branch predicts. No shape depends on the data."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from ..geometry.labels import KERNEL_MASK
from ..geometry.ribbon_labels import (
    ANGLE,
    CELLS,
    HAS_ANGLE,
    LINE,
    LINE_CELL,
    LINE_KERNEL,
    SMALLEST_SIZE,
    STEPS_PER_DOUBLING,
    STEPS_PER_TURN,
    STRIDE,
    UNKNOWN,
    WORD_CELL,
)

# An image without text weighs as one with this share of the batch's mean.
_LEAST_TEXT = 0.1
# Errors in a logarithm below this are about the labels' own rounding.
_SIZE_BETA = 0.03
# No other loss needs features that tell up from down, and with less weight none form for long.
_DIRECTION_WEIGHT = 4


def image_weights(text: Tensor, balance: float) -> Tensor:
    """(N, 1, 1): each image's amount of `text`, (N, H, W), to the power of minus `balance`."""
    amounts = text.sum((1, 2), keepdim=True)
    return ((amounts + 1) / (amounts.mean() + 1) + _LEAST_TEXT) ** -balance


def line_targets(labels: Tensor) -> tuple[Tensor, Tensor]:
    """The lines' kernels and their mask, each (N, H, W)."""
    return (labels[LINE] == LINE_KERNEL).float(), (labels[LINE] != UNKNOWN).float()


def geometry_targets(labels: Tensor) -> tuple[Tensor, Tensor]:
    """The geometry, (N, 6, H/4, W/4), and the weights of its three pairs, (N, 3, H/4, W/4).

    The weights of each text's cells add up to 1.
    """
    cells = F.pixel_unshuffle(labels[CELLS][:, None].float(), STRIDE)
    logs = cells * (math.log(2) / STEPS_PER_DOUBLING) + math.log(SMALLEST_SIZE)
    shares = torch.exp(-logs) * (cells > 0)
    angle = cells[:, ANGLE] * (2 * math.pi / STEPS_PER_TURN)
    direction = torch.stack([angle.cos(), angle.sin()], dim=1)
    target = torch.cat([logs[:, WORD_CELL][:, 1:], logs[:, LINE_CELL][:, 1:], direction], dim=1)
    words, lines = shares[:, WORD_CELL.start], shares[:, LINE_CELL.start]
    middles = labels[:, :, STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE]
    words, lines = words * middles[KERNEL_MASK], lines * (middles[LINE] != UNKNOWN)
    return target, torch.stack([words, lines, words * cells[:, HAS_ANGLE]], dim=1)


def geometry_losses(geometry: Tensor, labels: Tensor, image_balance: float) -> dict[str, Tensor]:
    target, weights = geometry_targets(labels)
    sizes = F.smooth_l1_loss(geometry[:, :4], target[:, :4], reduction='none', beta=_SIZE_BETA)
    # Under a squared error the vector's length tells how sure the direction is.
    turns = (geometry[:, 4:] - target[:, 4:]).square()
    errors = [sizes[:, :2].sum(1), sizes[:, 2:].sum(1), turns.sum(1)]
    means = []
    for error, weight in zip(errors, weights.unbind(1), strict=True):
        weight = weight * image_weights(weight, image_balance)
        means.append((error * weight).sum() / weight.sum().clamp(min=1))
    return dict(loss_size=means[0] + means[1], loss_direction=_DIRECTION_WEIGHT * means[2])
