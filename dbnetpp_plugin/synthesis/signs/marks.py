"""Pieces of ink with their labels, and the ways to move, bend and project them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

# Takes the x and y of points to their new x and y.
Mapping = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Mark:
    """A line of text, an ornament or a panel.

    `mask` has its top left corner at (`left`, `top`). `rails` outline the line and then each of
    `words`, as arrays of (top and bottom edge, points in reading order, x and y). `size` is the
    font size, or what stands for it. The marks of a sign that have one `style` look alike.
    """

    mask: np.ndarray
    size: float
    left: int = 0
    top: int = 0
    rails: tuple[np.ndarray, ...] = ()
    words: tuple[str, ...] = ()
    style: int = 0
    is_panel: bool = False

    @property
    def width(self) -> int:
        return self.mask.shape[1]

    @property
    def height(self) -> int:
        return self.mask.shape[0]

    @property
    def box(self) -> tuple[int, int, int, int]:
        return self.left, self.top, self.left + self.width, self.top + self.height

    def at(self, left: float, top: float) -> Self:
        left, top = round(left), round(top)
        rails = tuple(rail + np.array([left - self.left, top - self.top]) for rail in self.rails)
        return replace(self, left=left, top=top, rails=rails)

    def centred(self, x: float = 0, y: float = 0) -> Self:
        return self.at(x - self.width / 2, y - self.height / 2)


def rails_of(left: float, top: float, right: float, bottom: float) -> np.ndarray:
    return np.array([[[left, top], [right, top]], [[left, bottom], [right, bottom]]], float)


def polygon_of(rails: np.ndarray) -> np.ndarray:
    return np.concatenate([rails[0], rails[1, ::-1]]).astype(np.float32)


def bounds_of(marks: list[Mark]) -> tuple[int, int, int, int]:
    lefts, tops, rights, bottoms = zip(*(mark.box for mark in marks), strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def arch(mark: Mark, radius: float) -> Mark:
    """Set a mark on a circle about the origin: along its top, or its bottom if `radius` < 0."""
    middle_x, middle_y = mark.left + mark.width / 2, mark.top + mark.height / 2
    side = 1 if radius > 0 else -1

    def forward(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        angle, distance = (x - middle_x) / radius, radius - (y - middle_y)
        return distance * np.sin(angle), -distance * np.cos(angle)

    def backward(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        angle, distance = np.arctan2(side * x, -side * y), side * np.sqrt(x * x + y * y)
        return middle_x + angle * radius, middle_y + radius - distance

    return _bend(mark, forward, backward, radius)


def wave(mark: Mark, amplitude: float, length: float, phase: float) -> Mark:
    """Shift each column up or down, as on a flag or a ribbon. `length` is that of one radian."""

    def shift(sign: int) -> Mapping:
        return lambda x, y: (x, y + sign * amplitude * np.sin(x / length + phase))

    return _bend(mark, shift(1), shift(-1), length**2 / amplitude)


def wrap(mark: Mark, radius: float, tilt: float) -> Mark:
    """Wrap a mark round a bottle whose axis is x = 0, seen from above or below by `tilt`."""

    def forward(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return radius * np.sin(x / radius), y + tilt * radius * np.cos(x / radius)

    def backward(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        angle = np.arcsin(np.clip(x / radius, -1, 1))
        return radius * angle, y - tilt * radius * np.cos(angle)

    return _bend(mark, forward, backward, radius)


def _bend(mark: Mark, forward: Mapping, backward: Mapping, radius: float) -> Mark:
    # Chords of this length stray from a curve of that radius by 2.5% of the font size.
    step = (0.2 * mark.size * abs(radius)) ** 0.5

    def bent(rails: np.ndarray) -> np.ndarray:
        if rails.shape[1] == 2:
            count = 2 + int(abs(rails[0, 1, 0] - rails[0, 0, 0]) / step)
            rails = np.linspace(rails[:, 0], rails[:, 1], count, axis=1)
        return np.stack(forward(rails[..., 0], rails[..., 1]), axis=-1)

    edge = bent(rails_of(*mark.box)).reshape(-1, 2)
    left, top = (int(value) - 2 for value in edge.min(axis=0))
    right, bottom = (int(value) + 2 for value in edge.max(axis=0))
    x, y = np.arange(left, right, dtype=np.float32), np.arange(top, bottom, dtype=np.float32)
    x, y = backward(x[None] + 0.5, y[:, None] + 0.5)
    maps = np.broadcast_arrays(x - (mark.left + 0.5), y - (mark.top + 0.5))
    map_x, map_y = (np.ascontiguousarray(values, np.float32) for values in maps)
    mask = cv2.remap(mark.mask, map_x, map_y, cv2.INTER_LINEAR)
    return replace(mark, mask=mask, left=left, top=top, rails=tuple(map(bent, mark.rails)))


def transform(points: np.ndarray, view: np.ndarray) -> np.ndarray:
    return cv2.perspectiveTransform(points.reshape(1, -1, 2), view).reshape(points.shape)


def shift_by(x: float, y: float) -> np.ndarray:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)


def project(mark: Mark, view: np.ndarray) -> Mark:
    """A mark as seen through a homography."""
    corners = transform(rails_of(*mark.box), view)
    zoom_x = float(np.linalg.norm(corners[:, 1] - corners[:, 0], axis=1).mean()) / mark.width
    zoom_y = float(np.linalg.norm(corners[1] - corners[0], axis=1).mean()) / mark.height
    mask = mark.mask
    if min(zoom_x, zoom_y) < 0.8 and not mark.is_panel:
        # Otherwise thin strokes fall between the samples.
        mask = cv2.GaussianBlur(mask, (0, 0), sigmaX=0.33 / zoom_x, sigmaY=0.33 / zoom_y)
    left, top = (int(value) for value in np.floor(corners.min(axis=(0, 1))))
    right, bottom = (int(value) for value in np.ceil(corners.max(axis=(0, 1))))
    # OpenCV has whole numbers at the centres of pixels, and labels have them at their corners.
    warp = shift_by(-left - 0.5, -top - 0.5) @ view @ shift_by(mark.left + 0.5, mark.top + 0.5)
    return replace(
        mark,
        mask=cv2.warpPerspective(mask, warp, (right - left, bottom - top)),
        size=mark.size * (zoom_y * min(zoom_x, zoom_y)) ** 0.5,
        left=left,
        top=top,
        rails=tuple(transform(rails, view) for rails in mark.rails),
    )
