"""PaddleOCR and PPOCRLabel: on each line an image's path, a tab, and its labels as JSON."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .base import SET_FILE, VIEW, Instance, Page, Reader, attributed_instance, located
from .lines import label_lines
from .rows import unquote
from .shapes import flatten

# Editors turn tabs into spaces, and spreadsheets into their own separators.
_LINE = re.compile(r'^(.{1,1000}?\.\w{3,4}"?)[ \t,;]+("?\[ *[{\]].*)', re.MULTILINE)


def _read(path: Path) -> Iterator[Page]:
    for number, line in label_lines(path):
        with located(f'{path}, line {number}'):
            if not (parts := _LINE.match(line)):
                raise ValueError("it is not an image's path, a tab and a JSON list")
            labels = json.loads(unquote(parts[2].rstrip(' \t,;')), strict=False)
            instances = list(map(_instance, labels))
        yield Page(instances, unquote(parts[1]))


def _instance(label: dict[str, Any]) -> Instance:
    # PPOCRLabel writes the word None for a box without a class.
    category = None if label.get('key_cls') == 'None' else label.get('key_cls', label.get('label'))
    is_starred = label.get('transcription') == '*'
    return attributed_instance(flatten(label['points']), label, category, is_starred)


READER = Reader('paddle', ('.txt', '.csv', '.tsv'), _LINE, _read, SET_FILE, VIEW)
# The sets for key information extraction have the same lines under this suffix.
JSON_READER = READER._replace(suffixes=('.json', '.jsonl'))
