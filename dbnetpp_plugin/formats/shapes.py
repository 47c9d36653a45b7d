"""The shapes that tools draw, as polygons: x0, y0, x1, y1 and so on, with y pointing down."""

import cmath
import math
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from .base import rectangle

_ELLIPSE_POINTS = 24


def flatten(points: Iterable[Iterable[Any]]) -> list[float]:
    pairs = [list(map(float, point)) for point in points]
    if any(len(pair) != 2 for pair in pairs):
        raise ValueError('a point is not [x, y]')
    return list(chain.from_iterable(pairs))


def centred_rectangle(x: float, y: float, width: float, height: float) -> list[float]:
    return rectangle(x - width / 2, y - height / 2, x + width / 2, y + height / 2)


def ellipse(x: float, y: float, radius_x: float, radius_y: float) -> list[float]:
    angles = (math.tau * step / _ELLIPSE_POINTS for step in range(_ELLIPSE_POINTS))
    return flatten((x + radius_x * math.cos(a), y + radius_y * math.sin(a)) for a in angles)


def rotated(polygon: list[float], degrees: Any, about: complex | None = None) -> list[float]:
    """Clockwise, by default about the mean of the points."""
    if not (angle := float(degrees or 0)):
        return polygon
    points = [complex(x, y) for x, y in zip(polygon[::2], polygon[1::2], strict=True)]
    centre = sum(points) / len(points) if about is None else about
    rotation = cmath.exp(1j * math.radians(angle))
    return flatten((z.real, z.imag) for z in (centre + (p - centre) * rotation for p in points))


def scaled(polygon: Sequence[float], factors: Sequence[float]) -> list[float]:
    return [value * factors[index % 2] for index, value in enumerate(polygon)]
