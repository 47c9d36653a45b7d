"""Detections on their way from the maps to the user."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Instances:
    """For each one its (points, 2) outline, its score, and the map that it was found on."""

    outlines: list[np.ndarray]
    scores: np.ndarray
    maps: np.ndarray

    def take(self, indices: np.ndarray) -> Instances:
        outlines = [self.outlines[index] for index in indices.tolist()]
        return Instances(outlines, self.scores[indices], self.maps[indices])

    def where(self, mask: np.ndarray) -> Instances:
        return self.take(np.flatnonzero(mask))

    @staticmethod
    def join(parts: Sequence[Instances]) -> Instances:
        return Instances(
            [outline for part in parts for outline in part.outlines],
            np.concatenate([part.scores for part in parts]),
            np.concatenate([part.maps for part in parts]),
        )
