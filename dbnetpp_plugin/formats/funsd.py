"""FUNSD: the words of each form's fields."""

import re
from pathlib import Path

from .base import Page, Reader, located, make_instance, read_json, rectangle


def _read(path: Path) -> list[Page]:
    instances = []
    for number, field in enumerate(read_json(path)['form'], start=1):
        with located(f'{path}, field {number}'):
            # On a form, "#" is a word; only one without text is don't-care.
            instances += [
                make_instance(rectangle(*word['box']), word['text'])._replace(
                    ignore=not word['text'].strip()
                )
                for word in field['words']
            ]
    return [Page(instances)]


READER = Reader('funsd', ('.json',), re.compile(r'"form"\s*:\s*\['), _read)
