"""The head that predicts the probability map P, the threshold map T and the binary map B."""

import math
from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmocr.models.textdet import DBHead
from mmocr.registry import MODELS
from mmocr.structures import TextDetDataSample
from torch import Tensor

from ..ops.binarization import binary_logits

Samples = Sequence[TextDetDataSample]
Size = Sequence[int]

# From 0, the last layer learns only to push the background down, and text stalls at P = 0.5.
_BACKGROUND_LOGIT = -2


@MODELS.register_module()
class DBPlusHead(DBHead):
    """MMOCR's `DBHead`, with its arguments, parameters and modes, safe in half precision."""

    requires_whole_checkpoint = True

    def __init__(self, in_channels: int, with_bias: bool = False, **kwargs: Any) -> None:
        kwargs.setdefault('module_loss', dict(type='DBPlusLoss'))
        kwargs.setdefault('postprocessor', dict(type='DBPlusPostprocessor', text_repr_type='quad'))
        loss, postprocessor = kwargs['module_loss'] or {}, kwargs['postprocessor'] or {}
        # Decoding undoes the labels' shrinking, so it needs their ratio.
        if postprocessor.get('type') == 'DBPlusPostprocessor' and 'shrink_ratio' in loss:
            kwargs['postprocessor'] = {'shrink_ratio': loss['shrink_ratio'], **postprocessor}
        super().__init__(in_channels, with_bias, **kwargs)
        _start_smooth(self.binarize, _BACKGROUND_LOGIT)
        _start_smooth(self.threshold, 0)

    def forward(
        self, img: Tensor, data_samples: Samples | None = None, mode: str = 'predict'
    ) -> Tensor | tuple[Tensor, ...]:
        """Return (N, H, W) maps: P for 'predict', (P's logits, T, B) for 'loss', all for 'both'."""
        if mode not in ('predict', 'loss', 'both'):
            raise ValueError(f"mode must be 'predict', 'loss' or 'both', got {mode!r}")
        size = data_samples[0].get('batch_input_shape') if data_samples else None
        if mode == 'predict':
            return _fit_to_input(_run_branch(self.binarize, img), size).sigmoid()
        maps = self.training_maps(img, size)
        return maps if mode == 'loss' else (*maps, maps[0].sigmoid())

    def training_maps(self, features: Tensor, size: Size | None) -> tuple[Tensor, Tensor, Tensor]:
        """P's logits, T and B, for an input of that height and width."""
        logits = _fit_to_input(_run_branch(self.binarize, features), size)
        threshold = _fit_to_input(_run_branch(self.threshold, features), size).sigmoid()
        return logits, threshold, binary_logits(logits.sigmoid(), threshold).sigmoid()

    def predict(self, x: Tensor, batch_data_samples: Samples) -> Samples:
        if self._decodes_binary_map:
            return self._decode(self(x, batch_data_samples, 'both'), batch_data_samples)
        return super().predict(x, batch_data_samples)

    def loss_and_predict(
        self, x: Tensor, batch_data_samples: Samples
    ) -> tuple[dict[str, Tensor], Samples]:
        maps = self(x, batch_data_samples, 'both')
        losses = self.module_loss(maps[:3], batch_data_samples)
        return losses, self._decode(maps, batch_data_samples)

    @property
    def _decodes_binary_map(self) -> bool:
        return getattr(self.postprocessor, 'decode_from', None) == 'binary'

    def _decode(self, maps: Sequence[Tensor], samples: Samples) -> Samples:
        _, _, binary, prob = maps
        return self.postprocessor([binary, prob] if self._decodes_binary_map else prob, samples)


@torch.no_grad()
def _start_smooth(branch: Any, logit: float) -> None:
    """Start at a nearly flat map, without the checkerboard of transposed convolutions.

    Mining hard negatives would flatten a noisy first map, and learn nothing for hundreds of steps.
    """
    first, last = branch[3], branch[6]
    last.weight.normal_(std=0.01)
    last.bias.fill_(logit)
    for weight in (first.weight, last.weight):
        weight.copy_(weight[:, :, :1, :1].clone())


def _run_branch(branch: Any, features: Tensor) -> Tensor:
    """A branch's logits, (N, 1, 4·H, 4·W), at least in fp32.

    Its 2×2 transposed convolutions do not overlap, so each is a 1×1 convolution with four
    times the outputs. Only the final map's pixels are put in order.
    """
    conv, norm, relu, first, second_norm, second_relu, second = list(branch)[:7]
    batch, _, height, width = features.shape
    hidden = _children_side_by_side(first, relu(norm(conv(features))), first.bias.repeat(4))
    logits = _children_side_by_side(second, second_relu(second_norm(hidden)), None)
    logits = logits.reshape(batch, -1, height, width, 2, 2, 2, 2).permute(0, 1, 2, 4, 6, 3, 5, 7)
    logits = logits.reshape(batch, -1, 4 * height, 4 * width)
    # Added in half precision, the bias would round away the differences that rank hard negatives.
    return logits.to(torch.promote_types(logits.dtype, torch.float32)) + second.bias[:, None, None]


def _children_side_by_side(upsample: Any, x: Tensor, bias: Tensor | None) -> Tensor:
    """Apply a 2×2 transposed convolution, laying each pixel's four outputs in a row."""
    weight = upsample.weight.permute(2, 3, 1, 0).flatten(0, 2)[:, :, None, None]
    out = F.conv2d(x, weight, bias).permute(0, 2, 3, 1)
    return out.reshape(*out.shape[:2], -1, upsample.out_channels).permute(0, 3, 1, 2)


def _fit_to_input(logits: Tensor, size: Size | None) -> Tensor:
    """(N, H, W) in the input's pixels, also when the finest level's stride is not 4."""
    if size is not None:
        height, width = size
        scale = 2.0 ** round(math.log2(max(height, width) / max(logits.shape[2:])))
        if scale != 1:
            logits = F.interpolate(logits, scale_factor=scale, mode='bilinear')
        logits = logits[..., :height, :width]
    return logits.squeeze(1)
