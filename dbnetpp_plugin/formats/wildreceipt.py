"""WildReceipt: on each line, one image's path, size and phrases as a JSON object."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from .base import SET_FILE, STORED, Page, Reader, declared_size, located, make_instance
from .lines import label_lines

# COCO also has annotations, but they have no "box".
_SIGNATURE = re.compile(r'^[ \t]*\{.*"annotations"\s*:\s*\[\s*\{[^{}]*"box"\s*:', re.MULTILINE)
_IGNORED_CLASS = '0'
_NAMES = r'[0-9a-f]{40}\.jpeg'


def _read(path: Path) -> Iterator[Page]:
    for number, line in label_lines(path):
        with located(f'{path}, line {number}'):
            image = json.loads(line)
            instances = [
                make_instance(
                    label['box'],
                    label.get('text'),
                    str(label.get('label')) == _IGNORED_CLASS,
                    label.get('label'),
                )
                for label in image['annotations']
            ]
            size = declared_size(image.get('width'), image.get('height'))
            page = Page(instances, image['file_name'], size)
        yield page


READER = Reader(
    'wildreceipt', ('.txt', '.json', '.jsonl'), _SIGNATURE, _read, SET_FILE, STORED, _NAMES
)
