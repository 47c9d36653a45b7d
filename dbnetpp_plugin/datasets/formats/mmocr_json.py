"""MMOCR's own format, to check, split or configure a set that is already in it."""

import re
from collections.abc import Iterator
from pathlib import Path

from .base import SET_FILE, STORED, Page, Reader, is_set, located, make_instance, read_json

METAINFO = dict(
    dataset_type='TextDetDataset', task_name='textdet', category=[dict(id=0, name='text')]
)


def _read(path: Path) -> Iterator[Page]:
    for number, image in enumerate(read_json(path)['data_list'], start=1):
        with located(f'{path}, image {number}'):
            instances = [
                make_instance(label['polygon'], label.get('text'))._replace(
                    ignore=is_set(label['ignore'])
                )
                for label in image['instances']
            ]
            size = (int(image['width']), int(image['height'])) if 'width' in image else None
            page = Page(instances, image['img_path'], size)
        yield page


READER = Reader('mmocr', ('.json',), re.compile(r'"data_list"\s*:'), _read, SET_FILE, STORED)
