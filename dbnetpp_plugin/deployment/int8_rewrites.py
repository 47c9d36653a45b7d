"""Rewrites of a quantised graph, where ONNX Runtime would move its bytes slowly."""

from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper


def speed_up(graph: onnx.GraphProto) -> None:
    _share_scales(graph)
    _gather_enlargements(graph)
    # ONNX Runtime warns of each unread constant.
    read = {name for node in graph.node for name in node.input}
    for unread in [tensor for tensor in graph.initializer if tensor.name not in read]:
        graph.initializer.remove(unread)


def _share_scales(graph: onnx.GraphProto) -> None:
    """Round the parts of a concatenation as the whole is rounded, so that it only copies."""
    makers = _makers(graph)
    for node in graph.node:
        whole = makers.get(node.input[0]) if node.op_type == 'QuantizeLinear' else None
        if whole is None or whole.op_type != 'Concat':
            continue
        scales = {makers[part].input[1] for part in whole.input}
        users = [each for each in graph.node if scales.intersection(each.input[1:2])]
        # A convolution's bias is rounded for the scale that its input has.
        outputs = {each.output[0] for each in users}
        if not any(each.op_type == 'Conv' and each.input[0] in outputs for each in graph.node):
            for user in users:
                user.input[1:] = node.input[1:]


def _gather_enlargements(graph: onnx.GraphProto) -> None:
    """Enlarge by gathering whole pixels and rows; `Resize` would copy them byte by byte."""
    makers = _makers(graph)
    for rounding in [node for node in graph.node if node.op_type == 'QuantizeLinear']:
        resize = makers.get(rounding.input[0])
        if resize is None or resize.op_type != 'Resize':
            continue
        source = makers[resize.input[0]]
        is_nearest = helper.get_node_attr_value(resize, 'mode') == b'nearest'
        if not is_nearest or source.input[1:] != rounding.input[1:]:
            continue
        add = _inserter(graph, rounding)
        # ONNX Runtime's int8 convolutions keep the channels last, so these transposes cancel.
        pixels = add('Transpose', source.input[0], perm=[0, 2, 3, 1])
        shape = add('Shape', pixels)
        for axis in (2, 1):
            old, new = add('Gather', shape, axis), add('Gather', resize.input[3], axis + 1)
            indices = add('Div', add('Mul', add('Range', 0, new, 1), old), new)
            pixels = add('Gather', pixels, indices, axis=axis)
        rounding.CopyFrom(
            helper.make_node('Transpose', [pixels], rounding.output, perm=[0, 3, 1, 2])
        )
        graph.node.remove(resize)


def _makers(graph: onnx.GraphProto) -> dict[str, onnx.NodeProto]:
    return {name: node for node in graph.node for name in node.output}


def _inserter(graph: onnx.GraphProto, before: onnx.NodeProto) -> Callable[..., str]:
    """A function that adds a node and returns its output. Inputs are names or whole numbers."""

    def constant(value: Any) -> str:
        return add('Constant', value=numpy_helper.from_array(np.array(value, np.int64)))

    def add(kind: str, *inputs: Any, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else constant(each) for each in inputs]
        place = list(graph.node).index(before)
        output = f'{before.output[0]}_{place}'
        graph.node.insert(place, helper.make_node(kind, names, [output], **attributes))
        return output

    return add
