"""Random colours and fields of noise."""

import colorsys
from collections.abc import Sequence

import cv2
import numpy as np

from ..chance import one_of, weighted

LUMA = np.array([0.299, 0.587, 0.114])


def random_colour(rng: np.random.Generator) -> np.ndarray:
    """Near white, near black, muted or vivid, and more often warm than not, as paint is."""
    ranges = {(0, 0.12, 0.7, 1): 3, (0, 0.4, 0.03, 0.25): 2, (0, 0.45, 0.3, 0.9): 2}
    low, high, dark, bright = weighted(rng, ranges | {(0.55, 0.95, 0.35, 0.95): 3})
    hue = rng.normal(one_of(rng, (0, 0, 0.08, 0.13, 0.4, 0.6, 0.6, 0.85)), 0.03) % 1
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
