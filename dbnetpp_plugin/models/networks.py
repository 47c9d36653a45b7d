"""A detector as a function from images to its outputs: P, then those of any line branch."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..geometry.ribbon_labels import STRIDE

type Outputs = tuple[Tensor, ...]
type Network = Callable[[Tensor], Outputs]


def plain_network(detector: Any) -> Network:
    """For normalised images, with the layers as they train."""
    return lambda images: detector.det_head.outputs(detector.extract_feat(images), images.shape[2:])


def cropped(outputs: Any, height: int, width: int) -> Outputs:
    """Without the padding. The geometry, which comes third, has one cell for several pixels."""
    cells = [(side + STRIDE - 1) // STRIDE for side in (height, width)]
    sizes = [(height, width), (height, width), cells]
    return tuple(out[..., :h, :w] for out, (h, w) in zip(outputs, sizes, strict=False))


class FromPixels(nn.Module):
    """A network for RGB images from 0 to 255, (N, 3, H, W), of any size."""

    def __init__(self, network: Network, preprocessor: Any) -> None:
        super().__init__()
        self.network = network
        self.preprocessor = preprocessor

    def forward(self, image: Tensor) -> Outputs:
        settings, (height, width) = self.preprocessor, image.shape[2:]
        # The preprocessor is written for BGR.
        swaps = settings._channel_conversion or getattr(settings, 'swaps_channels', False)
        image = image if swaps else image.flip(1)
        if settings._enable_normalize:
            image = (image - settings.mean) / settings.std
        step = max(32, settings.pad_size_divisor)
        right, below = ((step - side % step) % step for side in (width, height))
        padded = F.pad(image, (0, right, 0, below), value=settings.pad_value)
        return cropped(self.network(padded), height, width)

    @torch.no_grad()
    def predict(self, pixels: np.ndarray) -> list[np.ndarray]:
        """For one uint8 image, (H, W, 3)."""
        image = torch.from_numpy(np.require(pixels, requirements=['C', 'W']))
        batch = image.to(self.preprocessor.device)[None].permute(0, 3, 1, 2).float()
        return [output[0].float().cpu().numpy() for output in self(batch)]
