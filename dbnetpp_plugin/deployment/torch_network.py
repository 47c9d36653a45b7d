"""Running a checkpoint with PyTorch."""

import os
import threading
from pathlib import Path

import numpy as np
import torch

from ..models.fast_inference import fast_network
from ..models.networks import FromPixels
from .checkpoint import load_checkpoint

# OpenMP's threads do not survive a fork, and the child would wait for them for ever.
if hasattr(os, 'register_at_fork'):
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


class TorchNetwork:
    def __init__(
        self,
        name: str | Path,
        device: str | None,
        precision: str | None,
        config: str | os.PathLike[str] | None = None,
    ) -> None:
        detector, self.info, _ = load_checkpoint(name, Path(config) if config else None)
        try:
            detector.to(torch.device(device or ('cuda' if torch.cuda.is_available() else 'cpu')))
        except (AssertionError, RuntimeError) as error:
            raise ValueError(f'The device {device!r} cannot be used: {error}') from None
        self._network = FromPixels(fast_network(detector, precision), detector.data_preprocessor)
        # One pass fills the device, and a CUDA graph has one set of buffers.
        self._lock = threading.Lock()

    def __call__(self, pixels: np.ndarray) -> list[np.ndarray]:
        with self._lock:
            return self._network.predict(pixels)
