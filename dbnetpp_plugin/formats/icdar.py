"""ICDAR2015 and SROIE: four corners, then the transcription."""

from functools import partial

from .base import Instance, Reader, make_instance, read_lines
from .rows import SIGNATURE, split_row


def _parse(line: str) -> Instance:
    row = split_row(line)
    return make_instance(row.coordinates(8), row.text_from(8))


READER = Reader('icdar', ('.txt', '.csv'), SIGNATURE, partial(read_lines, parse=_parse))
