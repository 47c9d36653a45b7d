"""Which map an instance belongs on: one for each class, at each level of nesting."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from .polygons import as_shapes, overlapping_pairs

_INSIDE_SHARE = 0.5


@dataclass(frozen=True)
class MapLayout:
    """Map `level * num_classes + label` holds the instances of that class and level."""

    num_classes: int = 1
    nesting_levels: int = 1

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not isinstance(value, int) or value < 1:
                raise ValueError(f'{name} must be a whole number of 1 or more, got {value!r}')

    @property
    def count(self) -> int:
        return self.num_classes * self.nesting_levels

    def maps_of(self, outlines: Sequence[np.ndarray], labels: np.ndarray) -> np.ndarray:
        """The map of each valid outline; deeper ones share the last level."""
        maps = np.zeros(len(outlines), int)
        if self.num_classes > 1:
            if wrong := {*labels.tolist()} - {*range(self.num_classes)}:
                raise ValueError(f'bbox_label is {min(wrong)}, but num_classes {self.num_classes}')
            maps += labels
        if self.nesting_levels > 1:
            depths = nesting_depths(as_shapes(outlines))
            maps += self.num_classes * np.minimum(depths, self.nesting_levels - 1)
        return maps

    def levels_and_labels(self, maps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.divmod(maps, self.num_classes)


def nesting_depths(shapes: np.ndarray) -> np.ndarray:
    """For each valid polygon, how many larger ones hold over half of it."""
    inner, outer, shared = overlapping_pairs(shapes, shapes)
    areas = shapely.area(shapes)
    is_inside = (areas[inner] < areas[outer]) & (shared > _INSIDE_SHARE * areas[inner])
    return np.bincount(inner[is_inside], minlength=len(shapes))
