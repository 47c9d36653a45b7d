"""COCO: a whole set's images and annotations in one file."""

import re
from pathlib import Path
from typing import Any

from .base import (
    SET_FILE,
    Instance,
    Page,
    Reader,
    attributed_instance,
    declared_size,
    located,
    read_json,
    rectangle,
)
from .shapes import flatten, rotated


def _read(path: Path) -> list[Page]:
    content = read_json(path)
    names = {_key(entry.get('id')): entry.get('name') for entry in content.get('categories') or ()}
    pages: dict[str, Page] = {}
    for image in content['images']:
        if _key(image['id']) in pages:
            raise ValueError(f'two images have the id {image["id"]}')
        size = declared_size(image.get('width'), image.get('height'))
        pages[_key(image['id'])] = Page([], image['file_name'].strip(), size)
    for number, annotation in enumerate(content['annotations'], start=1):
        with located(f'{path}, annotation {number}'):
            if (page := pages.get(_key(annotation['image_id']))) is None:
                raise ValueError(f'no image has the id {annotation["image_id"]}')
            page.instances += _instances(annotation, names.get(_key(annotation.get('category_id'))))
    return list(pages.values())


def _key(identifier: Any) -> str:
    """7, 7.0 and "7" are the same id."""
    return str(identifier).removesuffix('.0')


def _instances(annotation: dict[str, Any], category: Any) -> list[Instance]:
    # CVAT keeps the transcription and the rotation among the attributes.
    extra = annotation.get('attributes')
    attributes = annotation | (extra if isinstance(extra, dict) else {})
    outlines = _outlines(annotation, attributes.get('rotation'))
    return [attributed_instance(outline, attributes, category) for outline in outlines]


def _outlines(annotation: dict[str, Any], degrees: Any) -> list[list[Any]]:
    """One for each part. A mask has no outline, so its box stands for it."""
    parts = annotation.get('segmentation') or []
    is_mask = isinstance(parts, dict)
    if not is_mask and any(parts):
        if not isinstance(parts[0], list):
            return [parts]
        parts = [part for part in parts if part]
        # Some tools write one polygon as a list of points.
        return [flatten(parts)] if all(len(part) == 2 for part in parts) else parts
    if 'bezier_pts' in annotation:
        raise ValueError('its outline is a Bézier curve; only polygons and boxes are read')
    if len(box := annotation['bbox']) != 4:
        raise ValueError(f'its bbox has {len(box)} numbers, not x, y, width and height')
    left, top, width, height = map(float, box)
    return [rotated(rectangle(left, top, left + width, top + height), 0 if is_mask else degrees)]


READER = Reader(
    'coco', ('.json',), re.compile(r'"(file_name|image_id|supercategory)"\s*:'), _read, SET_FILE
)
