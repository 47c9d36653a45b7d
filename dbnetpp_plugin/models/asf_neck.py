"""The feature pyramid with Adaptive Scale Fusion.

Liao et al., TPAMI 2022, section 3.2. The result is the paper's or MMOCR's, but the wide
convolution S = conv3×3(X) never runs: attention reads S only through linear maps, which are
multiplied into the convolution's weights instead.
"""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import torch
import torch.nn.functional as F
from mmcv.cnn import ConvModule
from mmocr.models.textdet.necks.fpn_cat import FPNC, ScaleChannelSpatialAttention
from mmocr.registry import MODELS
from torch import Tensor, nn

_ATTENTION_TYPES = ('ScaleChannelSpatial', 'ScaleSpatial')


@MODELS.register_module()
class ASFNeck(FPNC):
    """MMOCR's `FPNC`, with its arguments and parameters.

    Args:
        in_channels: The width of each feature level, finest first.
        asf_cfg: `dict(attention_type='ScaleChannelSpatial')` for MMOCR's attention,
            `dict(attention_type='ScaleSpatial')` for the paper's, None for plain DBNet.
    """

    def __init__(
        self,
        in_channels: Sequence[int],
        *args: Any,
        asf_cfg: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(list(in_channels), *args, **kwargs)
        self.asf_cfg = asf_cfg
        self._chooses_init = 'init_cfg' not in kwargs
        if asf_cfg is None:
            return
        attention = asf_cfg.get('attention_type')
        if attention not in _ATTENTION_TYPES:
            raise ValueError(f'attention_type must be one of {_ATTENTION_TYPES}, got {attention!r}')
        self.has_channel_attention = attention == 'ScaleChannelSpatial'
        stacked = self.out_channels * self.num_outs
        width = stacked if self.has_channel_attention else self.out_channels
        self.asf_conv = ConvModule(stacked, width, 3, padding=1, act_cfg=None)
        self.asf_attn = ScaleChannelSpatialAttention(width, width // 4, self.num_outs)
        if not self.has_channel_attention:
            del self.asf_attn.channel_wise

    def init_weights(self) -> None:
        """Keep the features' scale, and start every gate half open.

        MMOCR's initialisation multiplies the features by ten or more, which saturates the sigmoids.
        They then learn nothing and shut out about half of the levels.
        """
        is_new = not self.is_init
        super().init_weights()
        if is_new and self._chooses_init:
            for layer in self.modules():
                if isinstance(layer, nn.Conv2d):
                    nn.init.xavier_uniform_(layer.weight)
            if self.asf_cfg is not None:
                nn.init.zeros_(self.asf_attn.attention_wise.conv.weight)

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        """Fuse the levels into (N, levels · out_channels, H, W), the size of the finest."""
        widths = [level.shape[1] for level in inputs]
        if widths != self.in_channels:
            raise ValueError(
                f'in_channels is {self.in_channels}, but the backbone gives levels of {widths}'
            )
        finest, *coarser = levels = self._pyramid(inputs)
        fused = torch.cat([finest, *(_enlarge(level, finest) for level in coarser)], dim=1)
        if self.asf_cfg is not None:
            fused = _weigh_levels(fused, self._gates(fused, levels))
        return self.out_conv(fused) if self.conv_after_concat else fused

    def _pyramid(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        """Each level with the coarser ones added, smoothed, finest first."""
        levels: list[Tensor] = []
        coarser = None
        for index in reversed(range(self.num_ins)):
            features = inputs[index].contiguous(memory_format=torch.channels_last)
            if not index and coarser is not None and self._can_skip_merging(features, coarser):
                weights = (
                    convs[0].conv.weight for convs in (self.lateral_convs, self.smooth_convs)
                )
                return [_smooth_unmerged(features, coarser, *weights), *levels]
            merged = self.lateral_convs[index](features)
            if coarser is not None:
                merged = merged + _enlarge(coarser, merged)
            levels.insert(0, self.smooth_convs[index](merged))
            coarser = merged
        return levels

    def _can_skip_merging(self, finest: Tensor, coarser: Tensor) -> bool:
        layers = (self.lateral_convs[0], self.smooth_convs[0])
        return (
            not any(layer.with_norm or layer.with_bias for layer in layers)
            and finest.shape[2:] == tuple(2 * side for side in coarser.shape[2:])
            # An export keeps to plain convolutions, which `--int8` can quantise.
            and not torch.onnx.is_in_onnx_export()
        )

    def _gates(self, stacked: Tensor, levels: list[Tensor]) -> Tensor:
        """The weight of each level, (N, levels, H, W)."""
        conv, attention = self.asf_conv.conv, self.asf_attn
        gate = _as_matrix(attention.attention_wise.conv.weight)
        # All that is read from S at a pixel: the gates' logits, and the mean over channels.
        readers = torch.cat([gate, torch.full_like(gate[:1], 1 / gate.shape[1])])
        weight = (readers @ conv.weight.flatten(1)).view(self.num_outs + 1, conv.in_channels, 3, 3)
        read = _narrow_conv(stacked, weight, F.linear(conv.bias, readers))
        if self.has_channel_attention:
            average = F.linear(_mean_under_taps(stacked, levels), conv.weight.flatten(1), conv.bias)
            per_channel = attention.channel_wise(average[:, :, None, None])
            read = read + F.conv2d(per_channel, readers[:, :, None, None])
        logits, mean = read.split([self.num_outs, 1], dim=1)
        # Under autocast, an fp32 factor would turn the whole neck's output into fp32.
        weight_sums = gate.sum(1).to(logits.dtype)[:, None, None]
        return torch.sigmoid(logits + attention.spatial_wise(mean) * weight_sums)


def _as_matrix(pointwise: Tensor) -> Tensor:
    """A 1×1 weight, read so that its gradient has channels-last strides, as DDP expects."""
    return pointwise.permute(0, 2, 3, 1).flatten(1)


def _narrow_conv(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """A padded 3×3 convolution with few outputs."""
    if not torch.onnx.is_in_onnx_export():
        return F.conv2d(x, weight, bias, padding=1)
    # ONNX Runtime takes as long for five outputs as for 16, so each tap gets outputs of its own.
    taps = F.conv2d(x, weight.permute(2, 3, 0, 1).flatten(0, 2)[:, :, None, None])
    shifted = (
        part[:, :, tap // 3 : tap // 3 - 2 or None, tap % 3 : tap % 3 - 2 or None]
        for tap, part in enumerate(F.pad(taps, (1, 1, 1, 1)).split(len(weight), dim=1))
    )
    return sum(shifted, bias[:, None, None])


def _enlarge(level: Tensor, like: Tensor) -> Tensor:
    # CUDA's autocast would copy the pixels in fp32, and so double the traffic of all that follows.
    with torch.autocast('cuda', enabled=False) if level.is_cuda else nullcontext():
        return F.interpolate(level, like.shape[2:])


def _smooth_unmerged(finest: Tensor, coarser: Tensor, lateral: Tensor, smooth: Tensor) -> Tensor:
    """smooth(lateral(finest) + upsampled coarser), without that sum, the widest tensor of all.

    The 1×1 weights multiply into the 3×3 ones, and a 3×3 convolution of doubled pixels is a 4×4
    transposed one of the pixels themselves, with 4/9 of the arithmetic.
    """
    own = (_as_matrix(lateral).T @ smooth.flatten(2)).unflatten(2, (3, 3))
    # Not a padded `avg_pool2d`, whose CUDA gradient has been wrong in channels-last memory.
    padded = F.pad(smooth.flip(2, 3).transpose(0, 1), (1, 1, 1, 1))
    rows = padded[:, :, :-1] + padded[:, :, 1:]
    spread = rows[..., :-1] + rows[..., 1:]
    return F.conv2d(finest, own, padding=1) + F.conv_transpose2d(coarser, spread, None, 2, 1)


def _weigh_levels(stacked: Tensor, gates: Tensor) -> Tensor:
    if torch.onnx.is_in_onnx_export():
        # As a convolution, the repeating keeps whichever layout ONNX Runtime has chosen.
        levels = int(gates.shape[1])
        repeat = torch.eye(levels).repeat_interleave(int(stacked.shape[1]) // levels, dim=0)
        return stacked * F.conv2d(gates, repeat[:, :, None, None])
    by_level = stacked.permute(0, 2, 3, 1).unflatten(3, (gates.shape[1], -1))
    multiply = Tensor.mul if torch.is_grad_enabled() else Tensor.mul_
    return multiply(by_level, gates.permute(0, 2, 3, 1)[..., None]).flatten(3).permute(0, 3, 1, 2)


def _mean_under_taps(x: Tensor, levels: list[Tensor]) -> Tensor:
    """The mean of what each tap of a padded 3×3 convolution reads, (N, C · 3 · 3)."""
    batch, channels, height, width = x.shape
    rows, cols = _tap_shares(height, x), _tap_shares(width, x)
    if torch.onnx.is_in_onnx_export():
        # An export is padded, so each level's size divides the finest's, and it is read as it is.
        means = []
        for level in levels:
            down, across = (
                s.view(3, n, -1).sum(2) for s, n in zip((rows, cols), level.shape[2:], strict=True)
            )
            means.append(down @ (level @ across.T))
        return torch.cat(means, dim=1).flatten(1)
    by_row_tap = rows @ x.permute(0, 2, 3, 1).flatten(2)
    return (cols @ by_row_tap.view(batch, 3, width, channels)).permute(0, 3, 1, 2).flatten(1)


def _tap_shares(size: int, like: Tensor) -> Tensor:
    """(3, size): the first tap never reads the last pixel, nor the third tap the first."""
    readers = (
        torch.arange(size, device=like.device) - torch.arange(-1, 2, device=like.device)[:, None]
    )
    return ((readers >= 0) & (readers < size)).to(like.dtype) / size
