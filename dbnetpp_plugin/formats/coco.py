"""COCO: a whole set's images and annotations in one file."""

import re
from pathlib import Path
from typing import Any

from .base import (
    SET_FILE,
    Instance,
    Page,
    Reader,
    declared_size,
    is_set,
    located,
    make_instance,
    read_json,
    rectangle,
)


def _read(path: Path) -> list[Page]:
    content = read_json(path)
    names = {str(entry.get('id')): entry.get('name') for entry in content.get('categories') or ()}
    pages: dict[str, Page] = {}
    for image in content['images']:
        if str(image['id']) in pages:
            raise ValueError(f'two images have the id {image["id"]}')
        size = declared_size(image.get('width'), image.get('height'))
        pages[str(image['id'])] = Page([], image['file_name'], size)
    for number, annotation in enumerate(content['annotations'], start=1):
        with located(f'{path}, annotation {number}'):
            if (page := pages.get(str(annotation['image_id']))) is None:
                raise ValueError(f'no image has the id {annotation["image_id"]}')
            page.instances += _instances(annotation, names.get(str(annotation.get('category_id'))))
    return list(pages.values())


def _instances(annotation: dict[str, Any], category: Any) -> list[Instance]:
    """One for each part. A mask has no outline, so its box stands for it."""
    parts: Any = annotation.get('segmentation')
    if not parts and 'bezier_pts' in annotation:
        raise ValueError('its outline is a Bézier curve; only polygons and boxes are read')
    if not parts or isinstance(parts, dict):
        left, top, width, height = map(float, annotation['bbox'])
        parts = rectangle(left, top, left + width, top + height)
    text = annotation.get('text', annotation.get('transcription'))
    ignore = is_set(annotation.get('iscrowd'), annotation.get('ignore'))
    return [
        make_instance(part, text, ignore, category)
        for part in (parts if isinstance(parts[0], list) else [parts])
    ]


READER = Reader(
    'coco', ('.json',), re.compile(r'"(file_name|image_id|supercategory)"\s*:'), _read, SET_FILE
)
