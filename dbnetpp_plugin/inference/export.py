"""Writing a checkpoint as ONNX, or as small and portable safetensors."""

import io
import json
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import safetensors.torch
import torch

from ..compat.safe_load import EXPORTED
from ..files import written_whole
from ..models.fast_inference import plain_network, probe_image
from ..models.frozen import FrozenNetwork
from .checkpoint import Loaded, load_checkpoint
from .onnx_network import OnnxNetwork, as_input
from .settings import METADATA_KEY
from .torch_network import FromPixels

_OPSET = 17
_TRACED_SIZE = (96, 160)
# Unlike the traced one, and no multiples of 32, to show that the size is free.
_CHECKED_SIZES = ((150, 333), (290, 120))
_TOLERANCE = 2e-3


def export(
    checkpoint: str, destination: Path, config: Path | None = None, int8: Sequence[Path] = ()
) -> str:
    """Return a line on what was written. `int8` are images to calibrate on."""
    if destination.suffix not in ('.onnx', '.safetensors'):
        raise ValueError(f'{destination} must end in .onnx or .safetensors')
    if int8 and destination.suffix != '.onnx':
        raise ValueError('--int8 needs an .onnx file to write')
    if destination.resolve() == Path(checkpoint).resolve():
        raise ValueError(f'{destination} is the checkpoint itself; choose another name')
    loaded = load_checkpoint(checkpoint, config)
    note = ''
    with written_whole(destination) as (part,):
        if destination.suffix == '.safetensors':
            weights = {k: v.contiguous() for k, v in loaded.detector.state_dict().items()}
            part.write_bytes(safetensors.torch.save(weights, {EXPORTED: json.dumps(loaded.meta)}))
        else:
            part.write_bytes(_as_onnx(loaded).SerializeToString())
            note = f"; its maps are within {_check(part, loaded):.0e} of PyTorch's"
            if int8:
                from .quantization import quantize

                note = f'; in int8 it keeps {quantize(part, int8):.1%} of the text pixels'
    return f'Wrote {destination}, {destination.stat().st_size / 1e6:.1f} MB{note}'


@torch.no_grad()
def _as_onnx(loaded: Loaded) -> onnx.ModelProto:
    network = FromPixels(FrozenNetwork(loaded.detector), loaded.detector.data_preprocessor).eval()
    file, axes = io.BytesIO(), {0: 'images', 2: 'height', 3: 'width'}
    with warnings.catch_warnings():
        # The tracer warns of every size that Python reads; `_check` shows that none was baked in.
        warnings.simplefilter('ignore')
        torch.onnx.export(
            network,
            (torch.zeros(1, 3, *_TRACED_SIZE),),
            file,  # type: ignore[arg-type]
            input_names=['image'],
            output_names=['probability'],
            dynamic_axes=dict(image=axes, probability=axes),
            opset_version=_OPSET,
            # The tracer needs no further package, and PyTorch 2.0 has it.
            **(dict(dynamo=False) if torch.__version__ >= '2.5' else {}),  # type: ignore[arg-type]
        )
    model = onnx.load_from_string(file.getvalue())
    model.graph.output[0].type.tensor_type.shape.dim[1].dim_value = loaded.settings.layout.count
    onnx.helper.set_model_props(model, {METADATA_KEY: loaded.settings.to_json()})
    return model


@torch.no_grad()
def _check(path: Path, loaded: Loaded) -> float:
    """The largest difference between ONNX Runtime and the plain network."""
    plain = FromPixels(plain_network(loaded.detector), loaded.detector.data_preprocessor)
    exported, errors = OnnxNetwork(path, torch.get_num_threads()), []
    for size in _CHECKED_SIZES:
        pixels = probe_image(*size)
        expected = plain(torch.from_numpy(as_input(pixels)['image']))[0].numpy()
        errors.append(np.abs(exported(pixels) - expected).max())
    if not (error := float(np.max(errors))) < _TOLERANCE:
        raise ValueError(f"Nothing was written: the exported maps are {error:.3g} off PyTorch's")
    return error
