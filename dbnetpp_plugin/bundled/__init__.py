"""The model that comes with the package; docs/model.md is its card."""

from pathlib import Path

NAME = 'dbnetpp://bundled'
WEIGHTS = Path(__file__).with_name('model.safetensors')
ONNX = Path(__file__).with_name('model.onnx')
ONNX_INT8 = Path(__file__).with_name('model.int8.onnx')
