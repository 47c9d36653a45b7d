"""Random colours and fields of noise."""

import colorsys
from collections.abc import Sequence

import cv2
import numpy as np

from ..chance import one_of

LUMA = np.array([0.299, 0.587, 0.114])
# The ranges of saturation and of value.
_TONES = (
    *3 * [(0, 0.1, 0.8, 1)],
    *2 * [(0, 0.4, 0.02, 0.2)],
    *2 * [(0, 0.4, 0.3, 0.95)],
    *3 * [(0.6, 0.95, 0.35, 0.95)],
)
_HUES = (0, 0, 0, 0.06, 0.1, 0.13, 0.14, 0.3, 0.42, 0.55, 0.6, 0.62, 0.88)


def random_colour(rng: np.random.Generator) -> np.ndarray:
    """Near white, near black, muted or vivid, and more often warm than not, as paint is."""
    low, high, dark, bright = one_of(rng, _TONES)
    hue = rng.normal(one_of(rng, _HUES), 0.025) % 1
    return 255 * np.array(
        colorsys.hsv_to_rgb(hue, rng.uniform(low, high), rng.uniform(dark, bright))
    )


def contrasting(colour: np.ndarray, ground: float, contrast: float) -> np.ndarray:
    """`colour`, made lighter or darker if its luma is within `contrast` of `ground`."""
    luma = float(colour @ LUMA)
    if abs(luma - ground) >= contrast:
        return colour
    lighter = luma > ground if contrast < ground < 255 - contrast else ground < 128
    if lighter:
        return colour + (255 - colour) * min((ground + contrast - luma) / max(255 - luma, 1), 1)
    return colour * max(ground - contrast, 0) / max(luma, 1)


def field(rng: np.random.Generator, shape: Sequence[int], grain: float) -> np.ndarray:
    """Smooth noise of about unit variance, with features of `grain` pixels."""
    cells = [int(length / max(grain, 1)) + 2 for length in shape[:2]]
    coarse = rng.standard_normal(cells, np.float32)
    return cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)


def as_mask(shares: np.ndarray) -> np.ndarray:
    """Shares from 0 to 1 as bytes."""
    return cv2.convertScaleAbs(np.maximum(shares, 0), alpha=255)
