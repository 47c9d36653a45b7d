"""LabelMe and X-AnyLabeling: the shapes that were drawn on one image."""

import base64
import math
import re
from functools import partial
from pathlib import Path
from typing import Any

from .base import (
    EMBEDDING_FILE,
    VIEW,
    Instance,
    Page,
    Reader,
    attributed_instance,
    declared_size,
    located,
    read_json,
    rectangle,
)
from .shapes import ellipse, flatten

# The points of a rotated box are its corners after the rotation. So are those of an ellipse.
_POLYGONS = ('polygon', 'rectangle', 'rotation', 'oriented_rectangle', 'quadrilateral')
_NOT_OUTLINES = ('line', 'linestrip', 'point', 'points', 'cuboid')


def _read(path: Path) -> list[Page]:
    content = read_json(path)
    instances = []
    for number, shape in enumerate(content['shapes'], start=1):
        with located(f'{path}, shape {number}'):
            instances.append(_instance(shape))
    size = declared_size(content.get('imageWidth'), content.get('imageHeight'))
    # Read again if it is needed, as all images of a set may not fit in memory.
    embedded = partial(_embedded_image, path) if content.get('imageData') else None
    return [Page(instances, content.get('imagePath'), size, embedded)]


def _embedded_image(path: Path) -> bytes:
    return base64.b64decode(read_json(path)['imageData'])


def _instance(shape: dict[str, Any]) -> Instance:
    kind = (shape.get('shape_type') or 'polygon').strip().lower()
    coordinates = flatten(shape['points'])
    if kind in ('rectangle', 'mask') and len(coordinates) == 4:
        coordinates = rectangle(*coordinates)
    elif kind == 'circle':
        radius = math.dist(coordinates[:2], coordinates[2:])
        coordinates = ellipse(coordinates[0], coordinates[1], radius, radius)
    elif kind not in (*_POLYGONS, *_NOT_OUTLINES) and (kind, len(coordinates)) != ('ellipse', 8):
        raise ValueError(f'its shape_type {kind!r} is unknown')
    attributes = shape | (shape.get('flags') or {}) | (shape.get('attributes') or {})
    instance = attributed_instance(
        coordinates, attributes, shape.get('label'), kind in _NOT_OUTLINES
    )
    return instance._replace(text=instance.text or instance.category)


READER = Reader(
    'labelme', ('.json',), re.compile(r'"(shapes|imageData)"\s*:'), _read, EMBEDDING_FILE, VIEW
)
