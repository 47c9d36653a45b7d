"""What `dbnetpp eval` compares: labelled images, and a model's predictions for them."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..images.loading import read_image


@dataclass(frozen=True)
class LabelledImage:
    """The lists and arrays have one entry per label.

    Attributes:
        size: The width and height of the frame that the labels lie in.
        orientation: The file's EXIF orientation, from 1 to 8.
        as_displayed: Whether the labels follow that orientation, or lie on the stored pixels.
    """

    path: Path
    size: tuple[int, int]
    orientation: int
    as_displayed: bool
    polygons: list[np.ndarray]
    ignored: np.ndarray
    texts: list[str]
    classes: list[str]

    def pixels(self) -> np.ndarray:
        """RGB, in the labels' frame."""
        return read_image(self.path, exif=self.as_displayed)


@dataclass(frozen=True)
class LabelledSet:
    """`notes` say what was left out of it."""

    name: str
    images: list[LabelledImage]
    notes: list[str]


class Found(NamedTuple):
    """One image's detections, in its labels' frame."""

    polygons: list[np.ndarray]
    scores: np.ndarray
    classes: list[str]

    def best_first(self) -> Found:
        """The order of `mim test`, which decides between two detections of one label."""
        order = np.argsort(-self.scores, kind='stable')
        polygons, classes = [self.polygons[i] for i in order], [self.classes[i] for i in order]
        return Found(polygons, self.scores[order], classes)


@dataclass(frozen=True)
class Predictions:
    """
    Attributes:
        images: In the order of the labelled images.
        threshold: The score threshold to report at.
        lowest: Nothing is known of detections that score less.
        classes: All that the model tells apart.
    """

    name: str
    images: list[Found]
    threshold: float
    lowest: float
    classes: set[str]
    notes: list[str]
