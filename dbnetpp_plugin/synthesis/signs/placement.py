"""Where in the scene a sign goes, and from where it is seen."""

import cv2
import numpy as np

from ..chance import log_uniform, weighted
from .marks import Mark, bounds_of, shift_by, transform

# Free space is tracked on a grid whose cells have this side.
_CELL = 8
_TAKEN = 1e4


def random_roll(rng: np.random.Generator) -> float:
    spread = weighted(rng, {0.0: 30, 0.12: 37, 0.5: 14, 1.1: 14, np.pi: 5})
    return rng.uniform(-spread, spread)


def random_view(rng: np.random.Generator, marks: list[Mark], roll: float) -> np.ndarray:
    """A homography that turns a centred sign away from the camera, and rolls it."""
    left, top, right, bottom = bounds_of(marks)
    obliquity = weighted(rng, {0.15: 40, 0.6: 35, 1.1: 25})
    yaw, pitch = rng.uniform(-obliquity, obliquity, 2) * (1, 0.5)
    distance = max(right - left, bottom - top) * log_uniform(rng, 1.3, 5)
    # Seen from below or above, a wall's horizontals slope while its verticals stay upright.
    slope = np.sin(yaw) * rng.uniform(-0.45, 0.45)
    depth = np.sin(yaw) / distance, np.sin(pitch) / distance
    turned = np.array([[np.cos(yaw), 0, 0], [slope, np.cos(pitch), 0], [*depth, 1]])
    cos, sin = np.cos(roll), np.sin(roll)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]) @ turned


def hull_of(panel: Mark) -> np.ndarray:
    """The convex outline of a panel, found coarsely."""
    step = 1 + min(panel.mask.shape) // 24
    points = cv2.convexHull(cv2.findNonZero(np.ascontiguousarray(panel.mask[::step, ::step])))
    return (points.reshape(-1, 2) + 0.5) * step + panel.box[:2]


def zoomed(view: np.ndarray, zoom: float) -> np.ndarray:
    return np.diag([zoom, zoom, 1]) @ view


class Space:
    """The parts of a scene that are still free. Like real signs, ours prefer its even parts."""

    def __init__(self, scene: np.ndarray) -> None:
        side = len(scene) // _CELL
        grey = cv2.cvtColor(scene[: side * _CELL, : side * _CELL], cv2.COLOR_RGB2GRAY)
        small = cv2.resize(grey, (side, side), interpolation=cv2.INTER_AREA)
        self._cost = abs(cv2.Laplacian(small, cv2.CV_32F)).clip(max=60)

    @property
    def free_share(self) -> float:
        return float((self._cost < _TAKEN).mean())

    def claim(
        self, rng: np.random.Generator, hull: np.ndarray, view: np.ndarray
    ) -> np.ndarray | None:
        """`view`, moved to a place where the sign fits, or None if there is none."""
        corners = transform(hull, view) / _CELL
        low = corners.min(axis=0) - 0.5
        width, height = np.ceil(corners.max(axis=0) - low + 0.5).astype(int)
        if max(width, height) > len(self._cost):
            return None
        footprint = np.zeros((height, width), np.float32)
        cv2.fillConvexPoly(footprint, (corners - low).astype(np.int32), (1,))
        totals = cv2.matchTemplate(self._cost, footprint, cv2.TM_CCORR)
        overlaps = cv2.matchTemplate((self._cost >= _TAKEN).astype('f4'), footprint, cv2.TM_CCORR)
        free = np.flatnonzero(overlaps < 0.5)
        if not len(free):
            return None
        tries = free[rng.integers(len(free), size=6)]
        top, left = divmod(int(tries[totals.ravel()[tries].argmin()]), totals.shape[1])
        self._cost[top : top + height, left : left + width][footprint > 0] = _TAKEN
        return shift_by(*(_CELL * (np.array([left, top]) - low))) @ view
