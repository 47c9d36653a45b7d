"""What `TextDetector` returns for one image."""

import os
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..geometry.drawing import stroke, write_key
from ..geometry.polygons import as_shapes, boxes_of, fill, grown, quads_of, thicknesses_of
from ..geometry.straightening import straighten
from ..geometry.text_lines import Text
from ..images.loading import Page, Source, path_of, read_image
from ..model_info import ModelInfo

# Both in heights of the text. A mask must also cover accents, blur and an outline's own error.
CROP_MARGIN, MASK_MARGIN = 0.1, 0.25
# RGB, by map.
_COLOURS = ((0, 200, 0), (255, 0, 160), (0, 140, 255), (255, 140, 0), (150, 60, 255), (0, 200, 200))


@dataclass(frozen=True, eq=False)
class Detections:
    """The text in one image, in reading order.

    Attributes:
        polygons: float32 (points, 2) arrays of x and y, in the image as displayed.
        scores: From 0 to 1.
        lines: The outlines of the lines of text. A model without a line branch gives none.
        line_indices: For each polygon, the index of its line in `lines`; None without that branch.
        angle: The direction in which most of the text runs, in degrees clockwise from upright.
        size: The image's width and height.
    """

    polygons: list[np.ndarray]
    scores: np.ndarray
    lines: list[np.ndarray] = field(repr=False)
    line_indices: np.ndarray | None = field(repr=False)
    angle: float
    size: tuple[int, int]
    info: ModelInfo = field(repr=False)
    _maps: np.ndarray = field(repr=False)
    _source: Source = field(repr=False)

    @classmethod
    def of(cls, text: Text, source: Source, size: tuple[int, int], info: ModelInfo) -> Detections:
        found, lines = text.of(info.unit), text.lines.outlines
        indices = np.arange(len(lines)) if info.unit == 'line' else text.line_of
        return cls(
            found.outlines, found.scores, lines, indices, text.angle, size, info, found.maps, source
        )

    def __len__(self) -> int:
        return len(self.polygons)

    @property
    def path(self) -> str | os.PathLike[str] | None:
        """The image's file, if it has one."""
        return path_of(self._source)

    @property
    def page(self) -> int | None:
        """Its number in a PDF or a TIFF, from 1."""
        return self._source.number if isinstance(self._source, Page) else None

    @property
    def points_per_pixel(self) -> float | None:
        """For a PDF, the factor that turns coordinates into points from the page's top left."""
        return 1 / scale if (scale := getattr(self._source, 'scale', None)) else None

    @property
    def boxes(self) -> np.ndarray:
        """(N, 4): left, top, right and bottom."""
        return boxes_of(self.polygons)

    @property
    def quads(self) -> np.ndarray:
        """(N, 4, 2): the rotated rectangle of each text, clockwise from its top left."""
        return quads_of(self.polygons, self.info.lines)

    @property
    def levels(self) -> np.ndarray:
        """0, or 1 for text that lies inside other text."""
        return self.info.layout.levels_and_labels(self._maps)[0]

    @property
    def labels(self) -> np.ndarray:
        """Indices into `classes`."""
        return self.info.layout.levels_and_labels(self._maps)[1]

    @property
    def classes(self) -> tuple[str, ...]:
        return self.info.classes

    @property
    def names(self) -> list[str]:
        """The class of each detection."""
        return [self.classes[label] for label in self.labels]

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as `dbnetpp detect` prints it."""
        paging = dict(page=self.page, points_per_pixel=self.points_per_pixel)
        record: dict[str, Any] = dict(image=self.path and os.fspath(self.path))
        record |= {key: value for key, value in paging.items() if value}
        record |= dict(size=list(self.size), angle=round(self.angle, 1))
        record['polygons'] = [polygon.astype(float).round(2).tolist() for polygon in self.polygons]
        record['scores'] = self.scores.astype(float).round(4).tolist()
        if self.line_indices is not None:
            record['line_indices'] = self.line_indices.tolist()
        if self.info.layout.count > 1:
            record.update(
                labels=self.labels.tolist(), classes=self.names, levels=self.levels.tolist()
            )
        return record

    def pixels(self) -> np.ndarray:
        """The image as a new RGB array. A file is read again."""
        pixels = read_image(self._source)
        return pixels.copy() if pixels is self._source else pixels

    def crops(self, margin: float = CROP_MARGIN) -> list[np.ndarray]:
        """Each text as a straight, upright RGB strip, with a `margin` in heights of the text."""
        pixels, angle = read_image(self._source), None if self.info.lines else self.angle
        return [straighten(pixels, polygon, _checked(margin), angle) for polygon in self.polygons]

    def mask(self, margin: float = MASK_MARGIN) -> np.ndarray:
        """bool, (H, W): the pixels of all texts, with a `margin` in heights of each."""
        mask = np.zeros(self.size[::-1], np.uint8)
        for polygon in grown(self.polygons, _checked(margin)):
            fill(mask, polygon, 1)
        return mask.view(bool)

    def draw(self) -> np.ndarray:
        """The RGB image with the outlines; each class and level has a colour, named in a key."""
        picture, layout, maps = self.pixels(), self.info.layout, self._maps.tolist()
        # By the text's size, as a large scan may be all small print.
        width = int(1 + np.median(thicknesses_of(as_shapes(self.polygons))) / 30) if maps else 1
        for polygon, index in zip(self.polygons, maps, strict=True):
            stroke(picture, polygon, _COLOURS[index % len(_COLOURS)], width)
        for row, index in enumerate(sorted({*maps}) if layout.count > 1 else ()):
            level, label = divmod(index, layout.num_classes)
            name = 'inner ' * level + self.classes[label]
            write_key(picture, row, name, _COLOURS[index % len(_COLOURS)])
        return picture


def _checked(margin: float) -> float:
    if not 0 <= margin <= 10:
        raise ValueError(f'margin is in heights of the text, from 0 to 10; got {margin}')
    return margin
