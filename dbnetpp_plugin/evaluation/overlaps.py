"""How one image's detections overlap its labels; every protocol starts from this."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely
from numpy.typing import ArrayLike

from ..geometry.layout import nesting_depths
from ..geometry.polygons import as_points, as_shapes, overlapping_pairs


@dataclass(frozen=True)
class Overlaps:
    """Arrays by label, by detection, and by overlapping pair of counted ones, in label order."""

    label_areas: np.ndarray
    counted_labels: np.ndarray
    detection_areas: np.ndarray
    counted_detections: np.ndarray
    scores: np.ndarray
    labels: np.ndarray
    detections: np.ndarray
    shared_areas: np.ndarray
    label_classes: np.ndarray
    detection_classes: np.ndarray
    is_inner: np.ndarray

    @property
    def ious(self) -> np.ndarray:
        both = self.label_areas[self.labels] + self.detection_areas[self.detections]
        return self.shared_areas / (both - self.shared_areas)

    def scoring_at_least(self, threshold: float) -> Overlaps:
        return self._counting(self.counted_labels, self.scores >= threshold)

    def of_class(self, label: int | str) -> Overlaps:
        return self._counting(self.label_classes == label, self.detection_classes == label)

    def _counting(self, labels: np.ndarray, detections: np.ndarray) -> Overlaps:
        kept = labels[self.labels] & detections[self.detections]
        return replace(
            self,
            counted_labels=self.counted_labels & labels,
            counted_detections=self.counted_detections & detections,
            labels=self.labels[kept],
            detections=self.detections[kept],
            shared_areas=self.shared_areas[kept],
        )


def find_overlaps(
    labels: Sequence[ArrayLike],
    ignored: ArrayLike,
    detections: Sequence[ArrayLike],
    scores: ArrayLike,
    ignore_share: float = 0.5,
    classes: tuple[np.ndarray, np.ndarray] | None = None,
    marks_inner: bool = False,
) -> Overlaps:
    """Leave out don't-care labels, and detections with over `ignore_share` inside one of them.

    `classes` are those of the labels and of the detections; a pair needs the same one.
    """
    label_classes, detection_classes = classes or (np.zeros(len(labels)), np.zeros(len(detections)))
    shapes = as_shapes([as_points(polygon) for polygon in (*labels, *detections)])
    label_shapes, detection_shapes = np.split(shapes, [len(labels)])
    # A label of one or two points outlines nothing.
    counted_labels = ~np.asarray(ignored, bool) & ~shapely.is_empty(label_shapes)
    # Repaired as MMOCR's metric does it, so that the scores are equal.
    for index in np.flatnonzero(~shapely.is_valid(shapes)):
        valid = shapes[index].buffer(0)
        shapes[index] = valid if valid.geom_type == 'Polygon' else valid.convex_hull
    detection_areas = shapely.area(detection_shapes)

    label, detection, shared = overlapping_pairs(label_shapes, detection_shapes)

    counted_detections = np.ones(len(detections), bool)
    is_inside = shared > ignore_share * detection_areas[detection]
    counted_detections[detection[is_inside & ~counted_labels[label]]] = False
    kept = counted_labels[label] & counted_detections[detection]
    kept &= label_classes[label] == detection_classes[detection]
    is_inner = np.zeros(len(labels), bool)
    if marks_inner:
        is_inner[counted_labels] = nesting_depths(label_shapes[counted_labels]) > 0
    return Overlaps(
        label_areas=shapely.area(label_shapes),
        counted_labels=counted_labels,
        detection_areas=detection_areas,
        counted_detections=counted_detections,
        scores=np.asarray(scores, np.float32),
        labels=label[kept],
        detections=detection[kept],
        shared_areas=shared[kept],
        label_classes=label_classes,
        detection_classes=detection_classes,
        is_inner=is_inner,
    )
