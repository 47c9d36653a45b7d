"""Turning an exported model's convolutions into int8."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx
from onnxruntime.quantization import QuantType, quantize_static
from onnxruntime.quantization.shape_inference import quant_pre_process

from ..files import reraise
from ..images.loading import read_image
from ..images.resizing import resize
from ..inference.inputs import list_images
from ..inference.onnx_network import OnnxNetwork, as_input
from .int8_rewrites import speed_up

_MAX_IMAGES = 32
# Calibration holds every activation of an image at once.
_MAX_SIDE = 512
_LEAST_AGREEMENT = 0.85
_MIN_WIDTH = 16
_JOINTS = ('Add', 'Concat', 'Mul', 'Relu', 'Resize')


def quantize(path: Path, examples: Sequence[Path]) -> float:
    """Rewrite the file; return the IoU of its text pixels with those of the fp32 model."""
    exact = OnnxNetwork(path)
    files = list_images(examples, on_error=reraise).images
    images = []
    for file in files[:: -(-len(files) // _MAX_IMAGES)]:
        pixels = read_image(file)
        pixels = resize(pixels, exact.info.scaling.first_scale(pixels))
        top, left = (max(0, side - _MAX_SIDE) // 2 for side in pixels.shape[:2])
        images.append(pixels[top : top + _MAX_SIDE, left : left + _MAX_SIDE].copy())
    feeds = map(as_input, images)
    with tempfile.TemporaryDirectory() as folder:
        folded = Path(folder, 'folded.onnx')
        quant_pre_process(path, folded, skip_symbolic_shape=True)
        model = onnx.load(folded)
        quantize_static(
            model,
            path,
            SimpleNamespace(get_next=lambda: next(feeds, None)),
            nodes_to_quantize=_wide_layers(model),
            per_channel=True,
            activation_type=QuantType.QUInt8,
            # Without VNNI, products of full bytes overflow.
            reduce_range=True,
            # The mean of the images' ranges, as one odd image would take all the precision.
            extra_options=dict(CalibMovingAverage=True),
        )
    model = onnx.load(path)
    speed_up(model.graph)
    onnx.save(model, path)
    rounded, threshold = OnnxNetwork(path), exact.info.decoder.mask_thr
    both = either = 0
    for pixels in images:
        one, other = (network(pixels)[0] > threshold for network in (exact, rounded))
        both, either = both + int(np.sum(one & other)), either + int(np.sum(one | other))
    if not either:
        raise ValueError('Nothing was written: the model finds no text in the images for --int8')
    if (agreement := both / either) < _LEAST_AGREEMENT:
        raise ValueError(f'Nothing was written: int8 keeps only {agreement:.0%} of the text pixels')
    return agreement


def _wide_layers(model: onnx.ModelProto) -> list[str]:
    """Wide convolutions, and what joins them. Offsets, gates and sizes need their precision."""
    nodes, shapes = model.graph.node, {each.name: each.dims for each in model.graph.initializer}
    # DCNv2's offsets come from the convolution of its masks, and sizes from that of the lines.
    shared = {node.input[0] for node in nodes if node.op_type in ('Split', 'Slice')}
    wide = {
        index: shape
        for index, node in enumerate(nodes)
        if node.op_type == 'Conv' and node.output[0] not in shared
        if (shape := shapes.get(node.input[1], [0]))[0] >= _MIN_WIDTH
    }
    # A mobile network's depthwise stages lose the most in int8, and gain the least.
    depthwise = [index for index, shape in wide.items() if shape[1] == 1]
    exact = range(depthwise[0], depthwise[-1] + 1) if depthwise else ()
    names: list[str] = []
    rounded: set[str] = set()
    for index, node in enumerate(nodes):
        data = node.input[:1] if node.op_type == 'Resize' else node.input
        joins = node.op_type in _JOINTS and rounded.issuperset(data)
        if index not in exact and (index in wide or joins):
            names.append(node.name)
            rounded.add(node.output[0])
    return names
