"""What detection asks of a network, and the one place that opens a model."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np

from .. import bundled
from ..extras import needing
from ..model_info import ModelInfo
from .onnx_network import OnnxNetwork, can_run_on

# The names of a network's outputs. Only a model with a line branch has the last two.
OUTPUTS = ('probability', 'line_probability', 'geometry')
# OpenCV's number for it, which its Python module does not name.
_AVX2 = 11


class Network(Protocol):
    info: ModelInfo

    def __call__(self, pixels: np.ndarray) -> Sequence[np.ndarray]:
        """uint8 RGB (H, W, 3) to the OUTPUTS, each (channels, height, width), from any thread."""


def open_network(
    model: str | os.PathLike[str] | None,
    device: str | None = None,
    precision: str | None = None,
    config: str | os.PathLike[str] | None = None,
) -> Network:
    """An `.onnx` file runs in ONNX Runtime, and a checkpoint in PyTorch."""
    if model is None and config is None and can_run_on(device):
        # int8 is known to be faster only with AVX2.
        is_faster = device in (None, 'cpu') and cv2.checkHardwareSupport(_AVX2)
        files = dict(int8=bundled.ONNX_INT8, float32=bundled.ONNX)
        if file := files.get(precision or ('int8' if is_faster else 'float32')):
            return OnnxNetwork(file, device)
    name = os.fspath(bundled.WEIGHTS if model is None else model)
    if '://' not in name and not Path(name).expanduser().is_file():
        raise FileNotFoundError(f'The model {name} does not exist')
    if name.lower().endswith('.onnx'):
        if precision not in (None, 'float32') or config is not None:
            raise ValueError(f'{name} runs as it was exported, with no other precision or config')
        return OnnxNetwork(Path(name).expanduser(), device)
    feature = 'A checkpoint' if model else 'This device or precision'
    with needing('stack', feature):
        import torch  # noqa: F401

        from ..deployment.torch_network import TorchNetwork
    return TorchNetwork(name, device, precision, config)
