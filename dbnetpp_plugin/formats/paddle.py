"""PaddleOCR and PPOCRLabel: on each line an image's path, a tab, and its labels as JSON."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from .base import SET_FILE, VIEW, Page, Reader, flatten, located, make_instance, numbered_lines
from .rows import unquote

# Editors turn tabs into spaces.
_LINE = re.compile(r'^(.{1,1000}?\.\w{3,4})[ \t]+("?\[ *[{\]].*)', re.MULTILINE)


def _read(path: Path) -> Iterator[Page]:
    for number, line in numbered_lines(path):
        with located(f'{path}, line {number}'):
            if not (parts := _LINE.match(line)):
                raise ValueError("it is not an image's path, a tab and a JSON list")
            instances = [
                make_instance(
                    flatten(label['points']),
                    label.get('transcription'),
                    label.get('transcription') == '*' or label.get('difficult'),
                    # The tool writes the word for a box without a class.
                    None if label.get('key_cls') == 'None' else label.get('key_cls'),
                )
                for label in json.loads(unquote(parts[2]))
            ]
        yield Page(instances, parts[1])


READER = Reader('paddle', ('.txt',), _LINE, _read, SET_FILE, VIEW)
