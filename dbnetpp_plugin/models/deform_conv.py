"""The DCNv2 layer."""

import torch
import torch.nn.functional as F
from mmcv.ops import ModulatedDeformConv2dPack
from mmengine.registry import MODELS
from torch import Tensor, nn

from ..compat.missing_names import has_compiled_operators
from ..ops.deform_conv import deform_conv2d


@MODELS.register_module()
class FastDCNv2(ModulatedDeformConv2dPack):
    """mmcv's `DCNv2`, with its arguments and parameters, but without its compiled operator."""

    # mmcv's version logs a false "upgraded" line for every layer of every checkpoint.
    _load_from_state_dict = nn.Module._load_from_state_dict

    # While its offsets are zero, a layer can train as the plain convolution that it equals.
    is_rigid = False

    def forward(self, x: Tensor) -> Tensor:
        geometry = (self.stride, self.padding, self.dilation)
        if self.is_rigid and self.training:
            # DistributedDataParallel waits for a gradient of every parameter.
            factor = (0 * (self.conv_offset.weight.sum() + self.conv_offset.bias.sum())).sigmoid()
            return F.conv2d(x, factor * self.weight, self.bias, *geometry, self.groups)
        samples = self.conv_offset.out_channels // 3
        # Tensor cores take channels in multiples of eight.
        spare = -3 * samples % 8
        # Not F.pad, whose result has no known shape in ONNX.
        weight, bias = (
            torch.cat([part, part.new_zeros(spare, *map(int, part.shape[1:]))])
            for part in (self.conv_offset.weight, self.conv_offset.bias)
        )
        predicted = F.conv2d(x, weight, bias, *geometry)
        offset, mask, _ = predicted.split([2 * samples, samples, spare], dim=1)
        return deform_conv2d(x, offset, self.weight, self.bias, *geometry, mask=mask.sigmoid())


if not has_compiled_operators():
    MODELS.register_module('DCNv2', force=True, module=FastDCNv2)
