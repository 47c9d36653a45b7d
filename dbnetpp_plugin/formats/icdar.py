"""ICDAR2015, SROIE and RCTW: four corners, then the transcription."""

import re
from functools import partial

from .base import Instance, Reader, make_instance
from .rows import SIGNATURE, Row, read_rows

# RCTW puts a flag for difficult text before the transcription, which it always quotes.
_RCTW_TAIL = re.compile(r' *([01]) *, *"(.*)",*', re.DOTALL)


def _parse(row: Row) -> Instance:
    if tail := _RCTW_TAIL.fullmatch(','.join(row.fields[8:])):
        return make_instance(row.coordinates(8), tail[2], ignore=tail[1])
    return row.instance(8)


READER = Reader('icdar', ('.txt', '.csv', '.tsv'), SIGNATURE, partial(read_rows, parse=_parse))
