"""Writing a checkpoint as ONNX, or as small and portable safetensors."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import safetensors.torch
import torch

from ..compat.safe_load import EXPORTED
from ..files import atomic_write
from ..images.probe import probe_image
from ..inference.network import OUTPUTS
from ..inference.onnx_network import OnnxNetwork
from ..model_info import ONNX_KEY
from ..models.fused_network import FusedNetwork
from ..models.networks import FromPixels, plain_network
from .checkpoint import Loaded, load_checkpoint

_OPSET = 18
# Two images, as the exporter takes a size of 1 for a constant.
_TRACED_SHAPE = (2, 3, 96, 160)
# Unlike the traced one, and no multiples of 32, to show that the size is free.
_CHECKED_SIZES = ((150, 333), (290, 120))
_TOLERANCE = 2e-3


def export(
    checkpoint: str,
    destination: Path,
    config: Path | None = None,
    int8: Sequence[Path] = (),
    half: bool = False,
) -> str:
    """Return a line on what was written. `int8` are images to calibrate on."""
    if destination.suffix not in ('.onnx', '.safetensors'):
        raise ValueError(f'{destination} must end in .onnx or .safetensors')
    if int8 and destination.suffix != '.onnx':
        raise ValueError('--int8 needs an .onnx file to write')
    if half and destination.suffix != '.safetensors':
        raise ValueError('--half needs a .safetensors file to write')
    if destination.resolve() == Path(checkpoint).resolve():
        raise ValueError(f'{destination} is the checkpoint itself; choose another name')
    loaded = load_checkpoint(checkpoint, config)
    note = ''
    with atomic_write(destination) as (part,):
        if destination.suffix == '.safetensors':
            weights = _weights(loaded, half)
            part.write_bytes(safetensors.torch.save(weights, {EXPORTED: json.dumps(loaded.meta)}))
        else:
            part.write_bytes(_as_onnx(loaded).SerializeToString())
            note = f"; its maps are within {_check(part, loaded):.0e} of PyTorch's"
            if int8:
                from .quantization import quantize

                note = f'; in int8 it keeps {quantize(part, int8):.1%} of the text pixels'
    return f'Wrote {destination}, {destination.stat().st_size / 1e6:.1f} MB{note}'


def _weights(loaded: Loaded, half: bool) -> dict[str, torch.Tensor]:
    # Biases and batch norms are small, and a variance can lie outside the range of fp16.
    return {
        name: (tensor.half() if half and tensor.ndim > 1 else tensor).contiguous()
        for name, tensor in loaded.detector.state_dict().items()
    }


@torch.no_grad()
def _as_onnx(loaded: Loaded) -> onnx.ModelProto:
    network = FromPixels(FusedNetwork(loaded.detector), loaded.detector.data_preprocessor).eval()
    axes = {0: 'images', 2: 'height', 3: 'width'}
    program = torch.onnx.export(
        network,
        (torch.zeros(_TRACED_SHAPE),),
        input_names=['image'],
        output_names=OUTPUTS[: 3 if loaded.info.lines else 1],
        dynamic_shapes=(axes,),
        opset_version=_OPSET,
        verbose=False,
    )
    assert program is not None
    model = program.model_proto
    # The exporter's notes hold the paths of the user's source files.
    for part in (
        model.graph,
        *model.graph.node,
        *model.graph.value_info,
        *model.graph.input,
        *model.graph.output,
    ):
        part.ClearField('metadata_props')
    model.graph.output[0].type.tensor_type.shape.dim[1].dim_value = loaded.info.layout.count
    onnx.helper.set_model_props(model, {ONNX_KEY: loaded.info.to_json()})
    return model


@torch.no_grad()
def _check(path: Path, loaded: Loaded) -> float:
    """The largest difference between ONNX Runtime and the plain network."""
    plain = FromPixels(plain_network(loaded.detector), loaded.detector.data_preprocessor)
    exported, errors = OnnxNetwork(path), []
    for size in _CHECKED_SIZES:
        pixels = probe_image(*size)
        pairs = zip(exported(pixels), plain.predict(pixels), strict=True)
        errors += [np.abs(output - expected).max() for output, expected in pairs]
    if not (error := float(np.max(errors))) < _TOLERANCE:
        raise ValueError(f"Nothing was written: the exported maps are {error:.3g} off PyTorch's")
    return error
