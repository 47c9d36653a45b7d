"""Let TextSnake and DRRG draw their targets on NumPy 2. It can go with MMOCR's next release.

Only their own modules see these versions of OpenCV and NumPy.
"""

from typing import Any

import cv2
import numpy as np
from mmocr.models.textdet.module_losses import drrg_module_loss, textsnake_module_loss
from wrapt import ObjectProxy


class _OpenCV(ObjectProxy):
    def fillPoly(self, image: np.ndarray, polygons: Any, color: float) -> np.ndarray:
        """Their colours now stay `np.float32`, which OpenCV does not take for a number."""
        return cv2.fillPoly(image, polygons, float(color))


class _NumPy(ObjectProxy):
    def cross(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        """NumPy's own no longer takes vectors in a plane."""
        return one[..., 0] * other[..., 1] - one[..., 1] * other[..., 0]


textsnake_module_loss.cv2 = drrg_module_loss.cv2 = _OpenCV(cv2)
drrg_module_loss.np = _NumPy(np)
