"""Backbones from timm, such as the bundled model's MobileNetV4."""

from collections.abc import Sequence
from typing import Any

import torch
from mmengine.model import BaseModule
from mmocr.registry import MODELS
from torch import Tensor, nn

from ..extras import needing
from .pretrained import load_pretrained


class _FullPrecisionOnCpu(nn.Conv2d):
    def forward(self, x: Tensor) -> Tensor:
        if not (x.is_cpu and x.dtype == torch.bfloat16 and self.training):
            return super().forward(x)
        with torch.autocast('cpu', enabled=False):
            return super().forward(x.float()).to(x.dtype)


@MODELS.register_module()
class TimmBackbone(BaseModule):
    """The last four feature levels of a convolutional network that timm defines.

    Args:
        name: The architecture, such as 'mobilenetv4_conv_small'.
        init_cfg: `dict(type='Pretrained', checkpoint='hf://timm/…')` for a classifier's weights.
    """

    def __init__(self, name: str, init_cfg: dict[str, Any] | None = None) -> None:
        with needing('train', 'TimmBackbone'):
            import timm  # Slow, and most configs do without it.

        super().__init__(init_cfg)
        # `create_model` also takes addresses, from which it would fetch a definition.
        if name not in timm.list_models():
            raise ValueError(f'timm defines no architecture called {name!r}')
        self.name = name
        self.body = timm.create_model(name, features_only=True, out_indices=(1, 2, 3, 4))
        # In bf16, oneDNN differentiates these depthwise layers up to 15 times more slowly.
        for layer in self.body.modules():
            is_depthwise = type(layer) is nn.Conv2d and layer.groups == layer.in_channels
            if is_depthwise and (layer.kernel_size, layer.stride) != ((3, 3), (1, 1)):
                layer.__class__ = _FullPrecisionOnCpu

    def init_weights(self) -> None:
        if self.init_cfg:
            load_pretrained(self.body, self.init_cfg, self.name)
            self._is_init = True

    def forward(self, images: Tensor) -> Sequence[Tensor]:
        return self.body(images)
