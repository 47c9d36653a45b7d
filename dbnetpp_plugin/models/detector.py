"""The detector that holds the backbone, the neck and the head."""

import torch
from mmocr.models.textdet import DBNet
from mmocr.registry import MODELS
from torch import Tensor


@MODELS.register_module()
class DBPlusNet(DBNet):
    """MMOCR's `DBNet` in channels-last memory, where convolutions and `FastDCNv2` are fastest."""

    def extract_feat(self, inputs: Tensor) -> Tensor:
        return super().extract_feat(inputs.contiguous(memory_format=torch.channels_last))
