"""WildReceipt: on each line, one image's path, size and phrases as a JSON object."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from .base import (
    SET_FILE,
    STORED,
    Page,
    Reader,
    declared_size,
    located,
    make_instance,
    numbered_lines,
)

# COCO has the same two keys, but no "box".
_SIGNATURE = re.compile(r'^\s*\{.*"annotations"\s*:\s*\[\s*\{[^{}]*"box"\s*:', re.MULTILINE)
_IGNORED_CLASS = 0


def _read(path: Path) -> Iterator[Page]:
    for number, line in numbered_lines(path):
        with located(f'{path}, line {number}'):
            image = json.loads(line)
            instances = [
                make_instance(
                    label['box'],
                    label.get('text'),
                    label.get('label') == _IGNORED_CLASS,
                    label.get('label'),
                )
                for label in image['annotations']
            ]
            size = declared_size(image.get('width'), image.get('height'))
            page = Page(instances, image['file_name'], size)
        yield page


READER = Reader('wildreceipt', ('.txt', '.jsonl'), _SIGNATURE, _read, SET_FILE, STORED)
