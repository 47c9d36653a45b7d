"""Labels in MMOCR's form, fixed and counted."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ..formats.base import Instance, rectangle
from ..geometry.labels import LabelSettings, is_too_small
from ..geometry.polygons import as_points, repair_all
from .collection import Item
from .location import relative_path

# The short side at which the default configs test, and about the median at which they train.
TRAINING_SIDE = 800
_OVERSHOOT_PIXELS = 2
_IMAGES_AT_ONCE = 1000


def make_records(
    items: Sequence[Item], out: Path, classes: Sequence[str], counts: Counter[str]
) -> list[dict[str, Any]]:
    """One entry of `data_list` per image; what is found on the way is added to `counts`."""
    records = []
    folder_of = cache(lambda folder: f'{relative_path(folder, out)}/')
    for start in range(0, len(items), _IMAGES_AT_ONCE):
        batch = items[start : start + _IMAGES_AT_ONCE]
        labelled = [as_points(label.polygon) for item in batch for label in item.page.instances]
        checked = zip(labelled, repair_all(labelled), strict=True)
        for item in batch:
            width, height = item.size
            instances = [
                _instance(label, *next(checked), item.size, classes, counts)
                for label in item.page.instances
            ]
            counts['images'] += 1
            if instances and item.header.orientation > 1:
                counts[f'frame {item.frame}'] += 1
            counts['without text'] += not instances
            records.append(
                dict(
                    img_path=f'{folder_of(item.image.parent)}{item.image.name}',
                    height=height,
                    width=width,
                    instances=instances,
                )
            )
    return records


def _instance(
    label: Instance,
    points: np.ndarray,
    outline: np.ndarray | None,
    size: tuple[int, int],
    classes: Sequence[str],
    counts: Counter[str],
) -> dict[str, Any]:
    polygon, ignore = label.polygon, label.ignore
    if outline is None:
        counts['beyond repair'] += not ignore
        polygon, ignore = _cover(points), True
    elif outline is not points:
        counts['repaired'] += 1
        polygon = outline.ravel().tolist()
    polygon = [round(value, 2) for value in polygon]
    polygon = [int(value) if value.is_integer() else value for value in polygon]
    xs, ys = polygon[::2], polygon[1::2]
    left, top, right, bottom = box = [min(xs), min(ys), max(xs), max(ys)]
    if max(-left, -top, right - size[0], bottom - size[1]) > _OVERSHOOT_PIXELS:
        is_wholly = right <= 0 or bottom <= 0 or left >= size[0] or top >= size[1]
        counts['wholly outside' if is_wholly else 'partly outside'] += 1
        ignore = ignore or is_wholly
    if outline is not None and not ignore:
        scale = min(size) / TRAINING_SIDE
        counts['too small'] += is_too_small(outline, LabelSettings.min_sidelength * scale)
        counts['not quads'] += len(polygon) != 8
    counts['instances'] += 1
    counts['ignored'] += ignore
    counts['undecodable'] += '\ufffd' in label.text
    if classes and not ignore:
        counts[f'class {label.category}'] += 1
    index = classes.index(label.category) if label.category in classes else 0
    return dict(polygon=polygon, bbox=box, bbox_label=index, ignore=ignore, text=label.text)


def _cover(points: np.ndarray) -> list[float]:
    """A valid polygon over the points; MMOCR's own transforms and metric fail on any other."""
    hull = cv2.convexHull(points)
    if cv2.contourArea(hull) >= 1:
        return hull.ravel().tolist()
    return rectangle(*points.min(axis=0).tolist(), *(points.max(axis=0) + 1).tolist())
