"""Differentiable binarisation and the losses that train it."""

import math
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

STEEPNESS = 50
# The share of its pixels that a batch without text is punished on, unless a count is given.
_EMPTY_BATCH_SHARE = 0.01


def fit_to_input(logits: Tensor, size: Sequence[int] | None) -> Tensor:
    """(N, maps, H, W) in the input's pixels, also when the finest level's stride is not 4."""
    if size is not None:
        height, width = size
        scale = 2.0 ** round(math.log2(int(max(height, width)) / int(max(logits.shape[2:]))))
        if scale != 1:
            logits = F.interpolate(logits, scale_factor=scale, mode='bilinear')
        logits = logits[..., :height, :width]
    return logits


def binary_logits(prob: Tensor, threshold: Tensor) -> Tensor:
    """k·(P − T), whose sigmoid is B. In fp32, as k multiplies the rounding error too."""
    return STEEPNESS * (prob.float() - threshold.float())


def balanced_bce(
    logits: Tensor,
    target: Tensor,
    mask: Tensor,
    negative_ratio: float = 3,
    fallback_negative_num: int | None = None,
    eps: float = 1e-6,
) -> Tensor:
    """The mean cross-entropy of the positives and `negative_ratio` times as many hardest negatives.

    `mask` may weigh the pixels; the hardest are chosen without it. No shape depends on the data
    and no value is read by the host.
    """
    loss = F.binary_cross_entropy_with_logits(logits, target, reduction='none')
    positive = target * mask
    negative = mask - positive
    positives = positive.count_nonzero()
    if fallback_negative_num is None:
        fallback_negative_num = max(1, int(_EMPTY_BATCH_SHARE * loss.numel()))
    wanted = torch.where(positives > 0, (positives * negative_ratio).long(), fallback_negative_num)
    negatives = torch.minimum(wanted, negative.count_nonzero())
    weight = positive + negative * top_k_weights(loss.detach(), negative.bool(), negatives)
    return (loss * weight).sum() / (weight.sum() + eps)


def dice_loss(prob: Tensor, target: Tensor, mask: Tensor, eps: float = 1e-6) -> Tensor:
    """`mask` may weigh the pixels."""
    weighted = prob * mask
    return 1 - 2 * (weighted * target).sum() / (weighted.sum() + (target * mask).sum() + eps)


def top_k_weights(values: Tensor, eligible: Tensor, k: Tensor) -> Tensor:
    """1 on the `k` largest eligible fp32 `values`, none of them negative; ties share what is left.

    Such floats order as their bits do, so two histograms find the k-th without a sort.
    """
    bits = values.view(torch.int32) & 0x7FFFFFFF
    high, low = bits >> 16, bits & 0xFFFF
    is_wanted = k > 0
    high_cut, k, _ = _cut(high, eligible, k)
    low_cut, k, ties = _cut(low, eligible & (high == high_cut), k)
    cut = (high_cut << 16) | low_cut
    return torch.where(bits == cut, k / ties.clamp(min=1), bits > cut) * (eligible & is_wanted)


def _cut(digits: Tensor, eligible: Tensor, k: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The k-th largest 16-bit digit, how many of the k have that digit, and how many have it."""
    counts = digits.new_zeros(1 << 16).index_add_(0, digits.flatten(), eligible.flatten().int())
    at_least = counts.flip(0).cumsum(0).flip(0)
    cut = (at_least >= k).sum(0, keepdim=True) - 1
    ties = counts.gather(0, cut)
    return cut.int(), k - (at_least.gather(0, cut) - ties), ties
