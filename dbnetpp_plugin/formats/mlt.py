"""MLT 2017 and 2019: four corners, the script, then the transcription."""

import re
from functools import partial

from .base import Instance, Reader, make_instance
from .rows import CELL, Row, read_rows

_SCRIPTS = 'Arabic|Bangla|Chinese|Hindi|Japanese|Korean|Latin|Mixed|None|Symbols'
_SIGNATURE = re.compile(rf'^{CELL}{{8}} *"?(?:{_SCRIPTS})"? *[,;\t]', re.IGNORECASE | re.MULTILINE)


def _parse(row: Row) -> Instance:
    coordinates = row.coordinates(8)
    if len(row.fields) < 10:
        raise ValueError('a script and a transcription must follow the corners')
    return make_instance(coordinates, row.text_from(9))


READER = Reader('mlt', ('.txt', '.csv', '.tsv'), _SIGNATURE, partial(read_rows, parse=_parse))
