"""A second look at text that runs up or down, as a network tells those two apart last of all."""

from collections.abc import Sequence

import numpy as np

from ..geometry.ribbon_labels import STRIDE
from .tiling import Predict

# Lines run up or down if their kernels have this many times more side edges than top edges.
_EDGE_RATIO = 2
# The mean of the directions' y, from which the network is sure enough of it.
_SURE = 0.3


def predict_level(predict: Predict, pixels: np.ndarray) -> Sequence[np.ndarray]:
    """The outputs of a model with a line branch, from a turned image if the text is sideways."""
    outputs = predict(pixels)
    if not _is_unsure_and_sideways(*outputs[1:]):
        return outputs
    height, width = pixels.shape[:2]
    # The right edge becomes the top, from which the cells of the geometry are counted.
    turned = np.rot90(np.pad(pixels, [(0, 0), (0, -width % STRIDE), (0, 0)], 'edge'))
    *maps, geometry = (np.rot90(each, -1, (1, 2)) for each in predict(turned.copy()))
    *sizes, x, y = geometry
    return [*(each[:, :height, :width] for each in maps), np.stack([*sizes, -y, x])]


def _is_unsure_and_sideways(lines: np.ndarray, geometry: np.ndarray) -> bool:
    kernels = lines[0, ::STRIDE, ::STRIDE] > 0.5
    tops, sides = (np.count_nonzero(np.diff(kernels, axis=axis)) for axis in (0, 1))
    return bool(sides > _EDGE_RATIO * tops and abs(geometry[-1][kernels].mean()) < _SURE)
