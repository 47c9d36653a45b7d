"""LabelMe: the shapes that were drawn on one image."""

import math
import re
from pathlib import Path
from typing import Any

from .base import (
    EMBEDDING_FILE,
    VIEW,
    Instance,
    Page,
    Reader,
    declared_size,
    flatten,
    is_set,
    located,
    make_instance,
    read_json,
    rectangle,
)

_CIRCLE_POINTS = 24
_WITHOUT_AREA = ('line', 'linestrip', 'point', 'points')


def _read(path: Path) -> list[Page]:
    content = read_json(path)
    instances = []
    for number, shape in enumerate(content['shapes'], start=1):
        with located(f'{path}, shape {number}'):
            instances.append(_instance(shape))
    size = declared_size(content.get('imageWidth'), content.get('imageHeight'))
    return [Page(instances, content.get('imagePath'), size, content.get('imageData'))]


def _instance(shape: dict[str, Any]) -> Instance:
    kind, coordinates = shape.get('shape_type'), flatten(shape['points'])
    if kind in ('rectangle', 'mask') and len(coordinates) == 4:
        coordinates = rectangle(*coordinates)
    elif kind == 'circle':
        (x, y), radius = coordinates[:2], math.dist(coordinates[:2], coordinates[2:])
        angles = (math.tau * step / _CIRCLE_POINTS for step in range(_CIRCLE_POINTS))
        coordinates = flatten((x + radius * math.cos(a), y + radius * math.sin(a)) for a in angles)
    flags = {**shape, **(shape.get('flags') or {})}
    ignore = kind in _WITHOUT_AREA or is_set(flags.get('ignore'), flags.get('difficult'))
    return make_instance(coordinates, shape.get('label'), ignore, shape.get('label'))


READER = Reader(
    'labelme', ('.json',), re.compile(r'"(shapes|imageData)"\s*:'), _read, EMBEDDING_FILE, VIEW
)
