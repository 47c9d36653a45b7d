"""PaddleOCR and PPOCRLabel: on each line an image's path, a tab, and its labels as JSON."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .base import SET_FILE, VIEW, Instance, Page, Reader, attributed_instance, located
from .lines import label_lines
from .rows import split_fields, unquote
from .shapes import flatten

# Editors turn tabs into spaces, and spreadsheets into their own separators.
_LINE = re.compile(r'^(.{1,1000}?\.\w{3,4}"?)[ \t,;]+((?:" *)?\[ *[{\]].*)', re.MULTILINE)
# What follows a quoted first cell, or comes before the first quote.
_SEPARATOR = re.compile(r'"(?:[^"]|"")*" *([,;\t])|[^"]*([,;\t]) *"')


def _read(path: Path) -> Iterator[Page]:
    for number, line in label_lines(path):
        with located(f'{path}, line {number}'):
            if not (parts := _LINE.match(_without_spreadsheet_quotes(line))):
                raise ValueError("it is not an image's path, a tab and a JSON list")
            content = unquote(parts[2].rstrip(' \t,;'))
            labels, end = json.JSONDecoder(strict=False).raw_decode(content)
            # A column of remarks may follow, but not more labels.
            if re.search(r'[]{}[]', content[end:]):
                raise ValueError(f'more follows its JSON list: {content[end:][:40]!r}')
            instances = list(map(_instance, labels))
        yield Page(instances, unquote(parts[1]))


def _without_spreadsheet_quotes(line: str) -> str:
    """A spreadsheet may have cut the line at its tab or at its commas."""
    if '""points""' not in line.lower():
        return line
    separator = (found[1] or found[2]) if (found := _SEPARATOR.match(line)) else ','
    cells = split_fields(line, separator)
    return ','.join(unquote(cell.strip()) if '"' in cell else cell for cell in cells)


def _instance(label: dict[str, Any]) -> Instance:
    # PPOCRLabel writes the word None for a box without a class.
    category = None if label.get('key_cls') == 'None' else label.get('key_cls', label.get('label'))
    is_starred = label.get('transcription') == '*'
    return attributed_instance(flatten(label['points']), label, category, is_starred)


READER = Reader('paddle', ('.txt', '.csv', '.tsv'), _LINE, _read, SET_FILE, VIEW)
# The sets for key information extraction have the same lines under this suffix.
JSON_READER = READER._replace(suffixes=('.json', '.jsonl'))
