"""Moving a batch to the device without waiting for it."""

from typing import Any

import torch
from mmocr.models.textdet import TextDetDataPreprocessor
from mmocr.registry import MODELS


@MODELS.register_module()
class DBPlusDataPreprocessor(TextDetDataPreprocessor):
    """`TextDetDataPreprocessor`, with its arguments and results."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # MMEngine swaps channels by a list of indices, whose upload waits for the device.
        self.swaps_channels = self._channel_conversion  # type: ignore[has-type]
        self._channel_conversion = False

    def forward(self, data: dict[str, Any], training: bool = False) -> dict[str, Any]:
        self._non_blocking = self.device.type == 'cuda'
        images = [self.cast_data(image) for image in data['inputs']]
        if self.swaps_channels:
            images = [image.flip(0) for image in images]
        # Crops of one size are normalised together.
        is_uniform = len({image.shape for image in images}) == 1
        return super().forward(
            {**data, 'inputs': torch.stack(images) if is_uniform else images}, training
        )
