"""Running a checkpoint with PyTorch."""

import threading
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..models.fast_inference import Network, fast_network
from .checkpoint import load_checkpoint


class FromPixels(nn.Module):
    """RGB images from 0 to 255, (N, 3, H, W), to P, (N, maps, H, W)."""

    def __init__(self, network: Network, preprocessor: Any) -> None:
        super().__init__()
        self.network = network
        self.preprocessor = preprocessor

    def forward(self, image: Tensor) -> Tensor:
        settings, (height, width) = self.preprocessor, image.shape[2:]
        # The preprocessor is written for BGR.
        image = image if settings.swaps_channels else image.flip(1)
        if settings._enable_normalize:
            image = (image - settings.mean) / settings.std
        step = max(32, settings.pad_size_divisor)
        right, below = ((step - side % step) % step for side in (width, height))
        padded = F.pad(image, (0, right, 0, below), value=settings.pad_value)
        return self.network(padded)[:, :, :height, :width]


class TorchNetwork:
    def __init__(self, name: str | Path, device: str | None, precision: str | None) -> None:
        detector, self.settings, _ = load_checkpoint(name)
        try:
            self.device = torch.device(device or ('cuda' if torch.cuda.is_available() else 'cpu'))
            detector.to(self.device)
        except (AssertionError, RuntimeError) as error:
            raise ValueError(f'The device {device!r} cannot be used: {error}') from None
        self._maps = FromPixels(fast_network(detector, precision), detector.data_preprocessor)
        # One pass fills the device, and a CUDA graph has one set of buffers.
        self._turn = threading.Lock()

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        """uint8 RGB (H, W, 3) to P, (maps, H, W)."""
        image = torch.from_numpy(np.require(pixels, requirements=['C', 'W']))
        with self._turn, torch.no_grad():
            batch = image.to(self.device)[None].permute(0, 3, 1, 2).float()
            return self._maps(batch)[0].cpu().numpy()
