"""What a generator returns, and its labels in MMOCR's format."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .words import Word


class Sample(NamedTuple):
    pixels: np.ndarray  # RGB or grey, uint8
    words: Sequence[Word]
    lines: Sequence[Word] | None = None  # None if they are not known
    # Each outline starts along the top of the upright text, from its left.
    ordered: bool = False

    def labels(self) -> dict[str, Any]:
        height, width = self.pixels.shape[:2]
        labels = dict(height=height, width=width, instances=[_instance(w) for w in self.words])
        if self.lines is not None:
            labels['lines'] = [dict(polygon=_polygon(w), ignore=bool(w.ignore)) for w in self.lines]
        if self.ordered:
            labels['ordered'] = True
        return labels


def _polygon(word: Word) -> list[float]:
    return word.outline.astype(float).round(1).ravel().tolist()


def _instance(word: Word) -> dict[str, Any]:
    polygon = _polygon(word)
    xs, ys = polygon[::2], polygon[1::2]
    bbox = [min(xs), min(ys), max(xs), max(ys)]
    return dict(
        polygon=polygon, bbox=bbox, bbox_label=word.label, ignore=bool(word.ignore), text=word.text
    )
