"""A fixed image on which two ways of running a network are compared."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

# Of each output, on average: a probability, a direction, or the logarithm of a size.
_TOLERANCES = (0.01, 0.01, 0.1)


def probe_image(height: int, width: int) -> np.ndarray:
    """A fixed RGB image with text of several sizes, for comparing two paths."""
    image = cv2.resize(np.array([[[250, 240, 220], [120, 160, 220]]], np.uint8), (width, height))
    for row, baseline in enumerate(range(30, height, 44)):
        scale, thickness = 0.6 + 0.3 * (row % 3), 1 + row % 2
        cv2.putText(image, 'Exit 24 OPEN ' * 5, (8, baseline), 0, scale, (20, 20, 60), thickness)
    return image


def require_agreement(fast: Sequence[Any], plain: Sequence[Any]) -> None:
    """The outputs may be arrays or tensors."""
    for one, other, tolerance in zip(fast, plain, _TOLERANCES[: len(plain)], strict=True):
        if not (error := float(abs(one - other).mean())) < tolerance:
            raise ArithmeticError(f'its output is off by {error:.3g} on average')
