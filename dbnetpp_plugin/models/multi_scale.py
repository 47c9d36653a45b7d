"""Multi-scale testing, for `mim test --tta`."""

import math
from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmengine.model import BaseModel
from mmocr.registry import MODELS
from torch import Tensor

from .networks import Network, Outputs, plain_network


@MODELS.register_module()
class MultiScaleTest(BaseModel):
    """Averages a `DBPlusNet`'s maps over several `scales` of the test size."""

    def __init__(self, module: dict[str, Any], scales: Sequence[float] = (0.7, 1, 1.4)) -> None:
        super().__init__()
        self.scales = scales
        # MMEngine loads a checkpoint into the attribute of this name.
        self.module = MODELS.build(module)

    def _load_from_state_dict(self, weights: dict[str, Tensor], prefix: str, *_: Any) -> None:
        weights.update({f'{prefix}module.{key}': weights.pop(key) for key in list(weights)})

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        return self.module(*args, **kwargs)

    def test_step(self, data: Any) -> list[Any]:
        single = self.module.fast_network
        network = single or plain_network(self.module)
        self.module.fast_network = lambda images: self._averaged(network, images)
        try:
            return self.module.test_step(data)
        finally:
            self.module.fast_network = single

    def _averaged(self, network: Network, images: Tensor) -> Outputs:
        """The line branch's sizes are in pixels, so they come from the test size alone."""
        size, outputs = images.shape[2:], network(images)
        maps = [outputs[:2]] * (1 in self.scales)
        for scale in {*self.scales} - {1}:
            sides = [32 * math.ceil(side * scale / 32) for side in size]
            scaled = network(F.interpolate(images, sides, mode='bilinear'))[:2]
            maps.append(tuple(F.interpolate(each, size, mode='bilinear') for each in scaled))
        return *(torch.stack(each).mean(0) for each in zip(*maps, strict=True)), *outputs[2:]
