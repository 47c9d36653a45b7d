"""mmdet's ResNet, deformable at every depth."""

from collections.abc import Sequence
from typing import Any

from mmcv.cnn import build_conv_layer
from mmdet.models.backbones.resnet import BasicBlock, ResNet
from mmocr.registry import MODELS

from .pretrained import load_pretrained


@MODELS.register_module()
class DeformableResNet(ResNet):
    """`mmdet.ResNet` whose `dcn` also works at depths 18 and 34.

    As in the DBNet authors' ResNet-18, a block's second convolution is the deformable one.
    """

    def __init__(
        self,
        depth: int,
        dcn: dict[str, Any] | None = None,
        stage_with_dcn: Sequence[bool] = (False, True, True, True),
        **kwargs: Any,
    ) -> None:
        has_basic_blocks = BasicBlock in self.arch_settings.get(depth, ())
        super().__init__(
            depth, dcn=None if has_basic_blocks else dcn, stage_with_dcn=stage_with_dcn, **kwargs
        )
        if has_basic_blocks and dcn:
            # The second convolution has no stride to fall back on.
            layer = {key: value for key, value in dcn.items() if key != 'fallback_on_stride'}
            for stage, deformable in zip(self.res_layers, stage_with_dcn, strict=True):
                for block in getattr(self, stage) if deformable else ():
                    width = block.conv2.out_channels
                    block.conv2 = build_conv_layer(layer, width, width, 3, padding=1, bias=False)
            self._freeze_stages()

    def init_weights(self) -> None:
        if isinstance(self.init_cfg, dict) and self.init_cfg['type'] == 'Pretrained':
            load_pretrained(self, self.init_cfg, f'ResNet-{self.depth}')
            self._is_init = True
        else:
            super().init_weights()
