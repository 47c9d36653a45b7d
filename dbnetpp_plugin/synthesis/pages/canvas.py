"""An image to draw on, which keeps the labels of what is written."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import cv2
import numpy as np
from PIL import Image, ImageDraw

from .typesetting import Colour, Run, Style, set_run

_CORNERS = [0, 1, 2, 1, 2, 3, 0, 3]  # of a box, clockwise from its top left


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def inset(self, x: float, y: float) -> Self:
        left, top, right, bottom = self
        return self._replace(left=left + x, top=top + y, right=right - x, bottom=bottom - y)

    def below(self, top: float) -> Self:
        return self._replace(top=top)

    def first(self, height: float) -> Self:
        return self._replace(bottom=min(self.bottom, self.top + height))

    def columns(self, shares: Sequence[float] | np.ndarray, gap: float = 0) -> list[Self]:
        edges = self.left + (self.width + gap) * np.cumsum([0, *shares]) / sum(shares)
        return [self._replace(left=a, right=b - gap) for a, b in pairwise(edges.tolist())]

    def rows(self, pitch: float) -> list[Self]:
        tops = [self.top + row * pitch for row in range(int(self.height / pitch + 1e-6))]
        return [self._replace(top=top, bottom=top + pitch) for top in tops]


class Labels(NamedTuple):
    """Quadrilaterals start at the top left of the upright text and run clockwise."""

    texts: list[str]
    words: np.ndarray  # (words, 4, 2)
    line_of: np.ndarray  # (words,)
    lines: np.ndarray  # (lines, 4, 2)


class Canvas:
    def __init__(
        self, rng: np.random.Generator, width: int, height: int, paper: Colour, mirrored: bool
    ) -> None:
        """A `mirrored` page is laid out from left to right and flipped when it is finished."""
        self.rng, self.mirrored, self._paper = rng, mirrored, paper
        self.image = Image.new('RGB', (width, height), paper)
        self.draw = ImageDraw.Draw(self.image)
        self.bounds = Box(0, 0, width, height)
        self._texts: list[str] = []
        self._words: list[np.ndarray] = []
        self._line_of: list[int] = []
        self._lines: list[np.ndarray] = []
        self._last_end: tuple[float, float] | None = None

    def write(
        self,
        text: str,
        style: Style,
        x: float,
        baseline: float,
        align: float = 0,
        *,
        angle: float = 0,
        justify: float = 0,
        colours: Sequence[Colour] = (),
    ) -> float:
        """Write a line, or continue the last if it ends close by; return the x where it ends.

        `align` is 0 for left, 0.5 for centre and 1 for right. `angle` is in degrees, clockwise.
        `colours` are for equal parts of the text, such as the characters of a fixed-width font.
        """
        run = set_run(self.rng, style.prepare(text), style, justify)
        if run is None:
            return x
        if self.mirrored:
            run = _mirror(run)
        start = np.array([run.left - align * run.width, run.top])
        boxes = run.boxes - (run.left, run.top, run.left, run.top)
        boxes = np.vstack([boxes, [*boxes[:, :2].min(axis=0), *boxes[:, 2:].max(axis=0)]])
        quads = boxes[:, _CORNERS].reshape(-1, 4, 2)
        if angle:
            quads = self._paste_rotated(run.ink, style.colour, quads, start, (x, baseline), angle)
            self.end_line()
        else:
            left, top = round(x + start[0]), round(baseline + start[1])
            self._paste(run, colours or [style.colour], left, top)
            quads += (left, top)
        x -= align * run.width
        self._label(run.words, quads, self._continues_line(style, x, baseline))
        self._last_end = None if angle else (x + run.width, baseline)
        return x + run.width

    def write_in(self, text: str, style: Style, box: Box, align: float = 0) -> float:
        """As much of `text` as fits in one row, centred in the height of `box`."""
        x, baseline = box.left + align * box.width, box.centre[1] + 0.34 * style.size
        return self.write(style.fit(text, box.width), style, x, baseline, align)

    def end_line(self) -> None:
        """What is written next starts a line, however close it is, as in a table's next cell."""
        self._last_end = None

    @property
    def line_end(self) -> float:
        """The x of the end of a line that could be continued."""
        return self._last_end[0] if self._last_end else -math.inf

    def is_free(self, box: Box) -> bool:
        """Whether `box` holds no text and is paper, but for a rule or two."""
        lines = np.reshape(self._lines, (-1, 4, 2))
        overlaps = (lines.max(axis=1) > box[:2]) & (lines.min(axis=1) < box[2:])
        if overlaps.all(axis=1).any():
            return False
        pixels = np.asarray(self.image.crop(box), np.int16)
        return bool((abs(pixels - self._paper) > 50).mean() < 0.12)

    def rectangle(
        self,
        box: Box,
        fill: Colour | None,
        outline: Colour | None = None,
        stroke: int = 1,
        radius: float = 0,
    ) -> None:
        corners = [round(value) for value in box]
        if min(box.width, box.height) >= 1:
            radius = max(0, min(int(radius), int(min(box.width, box.height) / 2) - 2))
            self.draw.rounded_rectangle(corners, radius, fill, outline, stroke)

    def finish(self) -> tuple[np.ndarray, Labels]:
        pixels = np.asarray(self.image)
        words = np.concatenate([np.empty((0, 4, 2)), *self._words])
        lines = np.reshape(self._lines, (-1, 4, 2))
        if self.mirrored:
            pixels = cv2.flip(pixels, 1)
            shift = (self.bounds.right, 0)
            words, lines = (quads[:, [1, 0, 3, 2]] * (-1, 1) + shift for quads in (words, lines))
        return pixels, Labels(self._texts, words, np.array(self._line_of, int), lines)

    def _continues_line(self, style: Style, x: float, baseline: float) -> bool:
        if self._last_end is None:
            return False
        gap, step = x - self._last_end[0], baseline - self._last_end[1]
        return 0 <= gap < style.line_break_gap and abs(step) < 0.35 * style.size

    def _label(self, texts: list[str], quads: np.ndarray, continues_line: bool) -> None:
        """The last quadrilateral is the whole run's."""
        if continues_line:
            corners = np.vstack([self._lines[-1], quads[-1]])
            self._lines[-1] = np.r_[corners.min(0), corners.max(0)][_CORNERS].reshape(4, 2)
        else:
            self._lines.append(quads[-1])
        self._texts += texts
        self._words.append(quads[:-1])
        self._line_of += [len(self._lines) - 1] * len(texts)

    def _paste(self, run: Run, colours: Sequence[Colour], left: int, top: int) -> None:
        starts = [i for i in range(1, len(colours)) if colours[i] != colours[i - 1]]
        edges = [max(0, round(i * run.width / len(colours) - run.left)) for i in starts]
        for index, a, b in zip([0, *starts], [0, *edges], [*edges, None], strict=True):
            if (part := run.ink[:, a:b]).size:
                self.image.paste(colours[index], (left + a, top), Image.fromarray(part))

    def _paste_rotated(
        self,
        ink: np.ndarray,
        colour: Colour,
        quads: np.ndarray,
        start: np.ndarray,
        pivot: tuple[float, float],
        angle: float,
    ) -> np.ndarray:
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        rotation = np.array([[cos, -sin], [sin, cos]])
        shift = (rotation @ start + pivot).round()
        quads = quads @ rotation.T + shift
        corner = np.floor(quads[-1].min(axis=0)).astype(int)
        shape = np.ceil(quads[-1].max(axis=0)).astype(int) - corner
        # OpenCV counts from the centres of pixels, and the labels from their corners.
        matrix = np.c_[rotation, shift - corner + rotation @ (0.5, 0.5) - 0.5]
        rotated = cv2.warpAffine(ink, matrix, shape.tolist())
        self.image.paste(colour, tuple(corner.tolist()), Image.fromarray(rotated))
        return quads


def _mirror(run: Run) -> Run:
    boxes = run.boxes[:, [2, 1, 0, 3]] * (-1, 1, -1, 1) + (run.width, 0, run.width, 0)
    left = run.width - run.left - run.ink.shape[1]
    return run._replace(ink=cv2.flip(run.ink, 1), left=left, boxes=boxes)
