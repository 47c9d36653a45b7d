"""The JSON lines of `dbnetpp detect`, paired with labelled images."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

import numpy as np

from ..formats.base import located, numbered_lines
from ..geometry.polygons import as_points
from ..model_info import ModelInfo
from .inputs import Found, LabelledImage, Predictions

# The EXIF orientations that mirror x, that mirror y, and that swap the two.
_MIRRORS_X, _MIRRORS_Y, _SWAPS = (2, 3, 6, 7), (3, 4, 7, 8), (5, 6, 7, 8)


class _Record(NamedTuple):
    """One line, as displayed."""

    place: str
    name: str
    size: tuple[int, ...]
    found: Found


def read_predictions(
    path: Path, images: Sequence[LabelledImage], threshold: float | None = None
) -> Predictions:
    """Without a `threshold`, all detections count, as `detect` has applied its own."""
    records = _read(path)
    paths = [image.path.resolve() for image in images]
    by_name = _by_unique_name(records, images, {*paths})
    paired = [
        records.get(resolved) or by_name.get(image.path.name)
        for resolved, image in zip(paths, images, strict=True)
    ]
    if missing := [image.path for image, record in zip(images, paired, strict=True) if not record]:
        raise ValueError(
            f'{path} has no line for {len(missing)} of the {len(images)} labelled images, such as '
            f"{missing[0]}. A line needs the image's path, or a file name that only it has."
        )
    found = [
        _in_frame_of(image, record)
        for image, record in zip(images, filter(None, paired), strict=True)
    ]
    notes = []
    if renamed := sum(resolved not in records for resolved in paths):
        notes.append(f'Images paired by file name, as their paths differ: {renamed}.')
    if (spare := len(records) - len({*paths})) > 0:
        notes.append(f'Predicted images without labels, which are not scored: {spare}.')
    least = min((each.scores.min() for each in found if len(each.scores)), default=0)
    lowest = max(step / 100 for step in range(101) if least >= step / 100)
    threshold = lowest if threshold is None else threshold
    classes = {name for each in found for name in each.classes}
    return Predictions(str(path), found, threshold, min(lowest, threshold), classes, notes)


def _read(path: Path) -> dict[Path, _Record]:
    records: dict[Path, _Record] = {}
    for number, line in numbered_lines(path):
        place = f'{path}, line {number}'
        with located(f'{place} is not a line of `dbnetpp detect`'):
            fields = json.loads(line)
            size, found = tuple(map(int, fields['size'])), _found(fields)
            # Labels belong to a file's first page, and to no image from standard input.
            if fields.get('page', 1) != 1 or fields['image'] is None:
                continue
            image = Path(fields['image']).resolve()
            # The file may come from another system.
            record = _Record(place, PureWindowsPath(fields['image']).name, size, found)
        if (first := records.setdefault(image, record)) is not record:
            raise ValueError(f'{place}: {image} is there twice, first in {first.place}')
    return records


def _found(fields: dict[str, Any]) -> Found:
    polygons = [as_points(polygon) for polygon in fields['polygons']]
    scores = np.array(fields['scores'], np.float32)
    classes = [*map(str, fields.get('classes', ModelInfo.classes * len(polygons)))]
    if scores.shape != (len(polygons),) or len(classes) != len(polygons):
        raise ValueError('its polygons, scores and classes differ in number')
    if not ((scores >= 0) & (scores <= 1)).all():
        raise ValueError('a score is not from 0 to 1')
    return Found(polygons, scores, classes)


def _by_unique_name(
    records: dict[Path, _Record], images: Sequence[LabelledImage], labelled: set[Path]
) -> dict[str, _Record]:
    uses, named = Counter(image.path.name for image in images), defaultdict(list)
    for path, record in records.items():
        if path not in labelled:
            named[record.name].append(record)
    return {name: group[0] for name, group in named.items() if len(group) == uses[name] == 1}


def _in_frame_of(image: LabelledImage, record: _Record) -> Found:
    orientation = 1 if image.as_displayed else image.orientation
    step = -1 if orientation in _SWAPS else 1
    if record.size != (displayed := image.size[::step]):
        raise ValueError(
            f'{record.place}: its image is {"×".join(map(str, record.size))}, but {image.path} is '
            f'{displayed[0]}×{displayed[1]} as displayed'
        )
    is_mirrored = [orientation in _MIRRORS_X, orientation in _MIRRORS_Y]
    polygons = [
        as_points(np.where(is_mirrored, displayed - points, points)[:, ::step])
        for points in record.found.polygons
    ]
    return record.found._replace(polygons=polygons)
