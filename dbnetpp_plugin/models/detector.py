"""The detector that holds the backbone, the neck and the head."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from mmocr.models.textdet import DBNet
from mmocr.registry import MODELS
from mmocr.structures import TextDetDataSample
from torch import Tensor, nn

from .networks import FromPixels, Network, plain_network

Losses = dict[str, Tensor]


@MODELS.register_module()
class DBPlusNet(DBNet):
    """MMOCR's `DBNet` in channels-last memory, where convolutions and `FastDCNv2` are fastest.

    Attributes:
        compiled_losses: Compiled versions of `tensor_loss`, by the shape of their input.
        fast_network: While it is set, `predict` runs it in place of the layers.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.compiled_losses: dict[torch.Size, Callable[[Tensor, Tensor], Losses]] = {}
        self.fast_network: Network | None = None
        # MMEngine's own `to` takes only devices.
        nn.Module.to(self, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def extract_feat(self, inputs: Tensor) -> Tensor:
        return super().extract_feat(inputs.contiguous(memory_format=torch.channels_last))

    def loss(self, inputs: Tensor, data_samples: Sequence[TextDetDataSample]) -> Losses:
        compiled = self.compiled_losses.get(inputs.shape)
        if compiled is None:
            return super().loss(inputs, data_samples)
        loss = self.det_head.module_loss
        return compiled(inputs, loss.stack_labels(data_samples, inputs.shape[2:], inputs.device))

    def predict(self, inputs: Tensor, data_samples: Sequence[TextDetDataSample]) -> Any:
        # `ResizeForTest` hands over the images that need several passes, or tiles.
        unscaled = [sample.pop('unscaled', None) for sample in data_samples]
        postprocessor = self.det_head.postprocessor
        if any(unscaled) and getattr(postprocessor, 'decode_from', None) == 'prob':
            network = FromPixels(self.fast_network or plain_network(self), self.data_preprocessor)
            return [
                postprocessor.find_text(network.predict, *image, sample)
                if image
                else self.predict(resized[None], [sample])[0]
                for resized, sample, image in zip(inputs, data_samples, unscaled, strict=True)
            ]
        if self.fast_network is None:
            return super().predict(inputs, data_samples)
        probability, *others = self.fast_network(inputs)
        return postprocessor(
            [probability, *others] if others else probability.squeeze(1), data_samples
        )

    def tensor_loss(self, inputs: Tensor, labels: Tensor) -> Losses:
        """The network and its loss as one function of tensors, which never waits for the device."""
        maps = self.det_head.training_maps(self.extract_feat(inputs), inputs.shape[2:])
        return self.det_head.module_loss.compare(maps, labels)
