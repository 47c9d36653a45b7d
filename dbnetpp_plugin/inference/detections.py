"""What `TextDetector` returns for one image."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np

from ..geometry.drawing import stroke, write_key
from ..geometry.straightening import straighten
from .images import Page
from .settings import Settings

# RGB, by map.
_COLOURS = ((0, 200, 0), (255, 0, 160), (0, 140, 255), (255, 140, 0), (150, 60, 255), (0, 200, 200))


@dataclass(frozen=True, eq=False)
class Detections:
    """The text in one image, in reading order.

    Attributes:
        polygons: float32 (points, 2) arrays of x and y, in the frame that a viewer shows.
        scores: From 0 to 1.
        maps: The map that each was found on, which gives its level and label.
        path: The image's file, if it has one.
        size: Its width and height.
        pixels: Returns the image as RGB; a file is read again.
    """

    polygons: list[np.ndarray]
    scores: np.ndarray
    maps: np.ndarray
    path: str | os.PathLike[str] | None
    size: tuple[int, int]
    pixels: Callable[[], np.ndarray] = field(repr=False)
    settings: Settings = field(repr=False)

    def __len__(self) -> int:
        return len(self.polygons)

    @property
    def levels(self) -> np.ndarray:
        """0, or 1 for text that lies inside other text."""
        return self.settings.layout.levels_and_labels(self.maps)[0]

    @property
    def labels(self) -> np.ndarray:
        """Indices into `classes`."""
        return self.settings.layout.levels_and_labels(self.maps)[1]

    @property
    def classes(self) -> tuple[str, ...]:
        return self.settings.classes

    @property
    def names(self) -> list[str]:
        """The class of each detection."""
        return [self.classes[label] for label in self.labels]

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as `dbnetpp detect` prints it."""
        record: dict[str, Any] = dict(image=self.path and os.fspath(self.path))
        if isinstance(self.path, Page):
            record['page'] = self.path.number
        record['polygons'] = [polygon.astype(float).round(2).tolist() for polygon in self.polygons]
        record['scores'] = self.scores.astype(float).round(4).tolist()
        if self.settings.layout.count > 1:
            record.update(
                labels=self.labels.tolist(), classes=self.names, levels=self.levels.tolist()
            )
        return record

    def crops(self) -> list[np.ndarray]:
        """Each text as a straight RGB strip, for a recogniser."""
        pixels = self.pixels()
        return [straighten(pixels, polygon) for polygon in self.polygons]

    def draw(self) -> np.ndarray:
        """The RGB image with the outlines; each class and level has a colour, named in a key."""
        picture, layout = self.pixels().copy(), self.settings.layout
        maps = self.maps.tolist()
        # By the text's size, as a large scan may be all small print.
        sides = [min(cv2.minAreaRect(polygon)[1]) for polygon in self.polygons]
        width = int(1 + np.median(sides or [0]) / 30)
        for polygon, index in zip(self.polygons, maps, strict=True):
            stroke(picture, polygon, _COLOURS[index % len(_COLOURS)], width)
        for row, index in enumerate(sorted({*maps}) if layout.count > 1 else ()):
            level, label = divmod(index, layout.num_classes)
            name = 'inner ' * level + self.classes[label]
            write_key(picture, row, name, _COLOURS[index % len(_COLOURS)])
        return picture
