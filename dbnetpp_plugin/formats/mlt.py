"""MLT 2017 and 2019: four corners, the script, then the transcription."""

import re
from functools import partial

from .base import Instance, Reader, make_instance, read_lines
from .rows import CELL, split_row

_SCRIPTS = 'Arabic|Bangla|Chinese|Hindi|Japanese|Korean|Latin|Mixed|None|Symbols'
_SIGNATURE = re.compile(rf'\A\s*{CELL}{{8}} *"?(?:{_SCRIPTS})"? *[,;\t]', re.IGNORECASE)


def _parse(line: str) -> Instance:
    row = split_row(line)
    coordinates = row.coordinates(8)
    if len(row.fields) < 10:
        raise ValueError('a script and a transcription must follow the corners')
    return make_instance(coordinates, row.text_from(9))


READER = Reader('mlt', ('.txt',), _SIGNATURE, partial(read_lines, parse=_parse))
