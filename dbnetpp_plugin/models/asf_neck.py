"""The feature pyramid with Adaptive Scale Fusion.

Liao et al., TPAMI 2022, section 3.2. The result is the paper's or MMOCR's, but the wide
convolution S = conv3×3(X) never runs: attention reads S only through linear maps, which are
multiplied into the convolution's weights instead.
"""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmcv.cnn import ConvModule
from mmocr.models.textdet.necks.fpn_cat import FPNC, ScaleChannelSpatialAttention
from mmocr.registry import MODELS
from torch import Tensor

_ATTENTION_TYPES = ('ScaleChannelSpatial', 'ScaleSpatial')


@MODELS.register_module()
class ASFNeck(FPNC):
    """MMOCR's `FPNC`, with its arguments and parameters.

    Args:
        in_channels: The width of each feature level, finest first.
        asf_cfg: `dict(attention_type='ScaleChannelSpatial')` for MMOCR's attention,
            `dict(attention_type='ScaleSpatial')` for the paper's, None for plain DBNet.
    """

    requires_whole_checkpoint = True

    def __init__(
        self,
        in_channels: Sequence[int],
        *args: Any,
        asf_cfg: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(list(in_channels), *args, **kwargs)
        self.asf_cfg = asf_cfg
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

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        """Fuse the levels into (N, levels · out_channels, H, W), the size of the finest."""
        widths = [level.shape[1] for level in inputs]
        if widths != self.in_channels:
            raise ValueError(
                f'in_channels is {self.in_channels}, but the backbone gives levels of {widths}'
            )
        fused = torch.cat(self._pyramid(inputs), dim=1)
        if self.asf_cfg is not None:
            by_level = fused.permute(0, 2, 3, 1).unflatten(3, (self.num_outs, -1))
            gates = self._gates(fused).permute(0, 2, 3, 1)[..., None]
            fused = (by_level * gates).flatten(3).permute(0, 3, 1, 2)
        return self.out_conv(fused) if self.conv_after_concat else fused

    def _pyramid(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        """Each level with the coarser ones added, smoothed, at the size of the finest."""
        levels: list[Tensor] = []
        coarser = None
        for index in reversed(range(self.num_ins)):
            merged = self.lateral_convs[index](
                inputs[index].contiguous(memory_format=torch.channels_last)
            )
            if coarser is not None:
                merged = merged + F.interpolate(coarser, merged.shape[2:])
            level = self.smooth_convs[index](merged)
            levels.insert(0, F.interpolate(level, inputs[0].shape[2:]) if index else level)
            coarser = merged
        return levels

    def _gates(self, stacked: Tensor) -> Tensor:
        """The weight of each level, (N, levels, H, W)."""
        conv, attention = self.asf_conv.conv, self.asf_attn
        gate = attention.attention_wise.conv.weight.flatten(1)
        # All that is read from S at a pixel: the gates' logits, and the mean over channels.
        readers = torch.cat([gate, torch.full_like(gate[:1], 1 / gate.shape[1])])
        weight = (readers @ conv.weight.flatten(1)).unflatten(1, conv.weight.shape[1:])
        read = F.conv2d(stacked, weight, readers @ conv.bias, padding=1)
        if self.has_channel_attention:
            average = F.linear(_mean_under_taps(stacked), conv.weight.flatten(1), conv.bias)
            per_channel = attention.channel_wise(average[:, :, None, None])
            read = read + F.conv2d(per_channel, readers[:, :, None, None])
        logits, mean = read.split([self.num_outs, 1], dim=1)
        # Under autocast, an fp32 factor would turn the whole neck's output into fp32.
        weight_sums = gate.sum(1).to(logits.dtype)[:, None, None]
        return torch.sigmoid(logits + attention.spatial_wise(mean) * weight_sums)


def _mean_under_taps(x: Tensor) -> Tensor:
    """The mean of what each tap of a padded 3×3 convolution reads, (N, C · 3 · 3)."""
    batch, channels, height, width = x.shape
    by_row_tap = _tap_shares(height, x) @ x.permute(0, 2, 3, 1).flatten(2)
    means = _tap_shares(width, x) @ by_row_tap.view(batch, 3, width, channels)
    return means.permute(0, 3, 1, 2).flatten(1)


def _tap_shares(size: int, like: Tensor) -> Tensor:
    """(3, size): the first tap never reads the last pixel, nor the third tap the first."""
    return F.pad(like.new_full((size,), 1 / size), (1, 1)).unfold(0, size, 1).flip(0)
