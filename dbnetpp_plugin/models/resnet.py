"""mmdet's ResNet, deformable at every depth."""

from collections.abc import Sequence
from typing import Any

from mmcv.cnn import build_conv_layer
from mmdet.models.backbones.resnet import BasicBlock, ResNet
from mmengine.runner.checkpoint import CheckpointLoader
from mmocr.registry import MODELS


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
        """Refuse pretrained weights of another network, of which MMEngine would only warn."""
        if not (isinstance(self.init_cfg, dict) and self.init_cfg['type'] == 'Pretrained'):
            super().init_weights()
            return
        name = self.init_cfg['checkpoint']
        checkpoint = CheckpointLoader.load_checkpoint(name, map_location='cpu')
        prefix = f'{self.init_cfg.get("prefix") or ""}'.rstrip('.')
        weights = {
            key.removeprefix('module.').removeprefix(f'{prefix}.'): value
            for key, value in checkpoint.get('state_dict', checkpoint).items()
        }
        own = self.state_dict()
        # Classifiers have no offsets, which start at zero.
        needed = [k for k in own if 'conv_offset' not in k and 'num_batches_tracked' not in k]
        if wrong := [k for k in needed if k not in weights or weights[k].shape != own[k].shape]:
            raise ValueError(
                f'{name} does not fit ResNet-{self.depth}. '
                f'Keys that are missing or of another shape: {", ".join(wrong)}'
            )
        self.load_state_dict({key: weights.get(key, value) for key, value in own.items()})
        self._is_init = True
