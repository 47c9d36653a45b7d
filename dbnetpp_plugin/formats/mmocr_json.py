"""MMOCR's own format, to check, split or configure a set that is already in it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from .base import (
    SET_FILE,
    STORED,
    Page,
    Reader,
    declared_size,
    is_set,
    located,
    make_instance,
    read_json,
)


def metainfo_for(classes: Sequence[str]) -> dict[str, Any]:
    category = [dict(id=index, name=name) for index, name in enumerate(classes or ['text'])]
    return dict(dataset_type='TextDetDataset', task_name='textdet', category=category)


def class_names(metainfo: Mapping[str, Any] | None, count: int = 0) -> list[str]:
    """By `bbox_label`; at least `count`, with its number for a class that has no name."""
    named = _names_by_label(metainfo)
    return [named.get(label, label) for label in map(str, range(max(count, len(named))))]


def _names_by_label(metainfo: Mapping[str, Any] | None) -> dict[str, str]:
    categories = (metainfo or {}).get('category') or ()
    return {str(c.get('id')): str(c.get('name')) for c in categories if isinstance(c, Mapping)}


def _read(path: Path) -> Iterator[Page]:
    content = read_json(path)
    names = _names_by_label(content.get('metainfo'))
    for number, image in enumerate(content['data_list'], start=1):
        with located(f'{path}, image {number}'):
            instances = [
                make_instance(label['polygon'], label.get('text'))._replace(
                    ignore=is_set(label['ignore']),
                    category=names.get(index := str(label.get('bbox_label', '')), index),
                )
                for label in image['instances']
            ]
            size = declared_size(image.get('width'), image.get('height'))
            page = Page(instances, image['img_path'], size)
        yield page


READER = Reader('mmocr', ('.json',), re.compile(r'"data_list"\s*:'), _read, SET_FILE, STORED)
