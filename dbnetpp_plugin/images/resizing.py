"""The scale at which an image is tested, and how it is resized."""

from dataclasses import dataclass

import cv2
import numpy as np

PASSES = ('one', 'large', 'adaptive')


@dataclass(frozen=True)
class Scaling:
    """The first pass resizes an image until its short or its long side reaches that limit.

    Attributes:
        max_scale: Enlarged further, the text of a tiny image would outgrow any seen in training.
        passes: 'one' adds no pass. 'large' adds finer ones where a large image has small print.
            'adaptive' adds finer and coarser ones wherever the text that is found calls for them.
    """

    short_side: int = 800
    long_side: int = 4096
    max_scale: float = 4
    passes: str = 'one'

    def __post_init__(self) -> None:
        if not 32 <= self.short_side <= 16_384:
            raise ValueError(f'short_side must be from 32 to 16384, got {self.short_side}')
        if self.passes not in PASSES:
            raise ValueError(f'passes must be one of {PASSES}, got {self.passes!r}')

    def first_scale(self, pixels: np.ndarray) -> float:
        short, long = sorted(pixels.shape[:2])
        return min(self.short_side / short, self.long_side / long, self.max_scale)


def resize(pixels: np.ndarray, scale: float) -> np.ndarray:
    """Bilinear, and by halves when reducing, so that thin strokes are not stepped over."""
    size = np.maximum(np.array(pixels.shape[1::-1]) * scale + 0.5, 1).astype(int)
    while (size != pixels.shape[1::-1]).any():
        half = (np.array(pixels.shape[1::-1]) + 1) // 2
        pixels = cv2.resize(pixels, np.maximum(size, half).tolist())
    return pixels
