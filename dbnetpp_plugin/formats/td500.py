"""MSRA-TD500: an index, a difficulty flag, an upright box, and its rotation about its centre."""

import math
import re
from pathlib import Path

from .base import NUMBER, STORED, Instance, Page, Reader, make_instance, rectangle
from .lines import label_lines, parse_lines
from .shapes import rotated

_SIGNATURE = re.compile(rf'^[ \t]*\d+[ \t]+[01](?:[ \t]+{NUMBER}){{5}}[ \t]*$', re.MULTILINE)


def _parse(line: str) -> Instance:
    if len(fields := line.split()) != 7:
        raise ValueError(f'it has {len(fields)} numbers, not 7')
    _, difficult, left, top, width, height, radians = map(float, fields)
    box = rectangle(left, top, left + width, top + height)
    return make_instance(rotated(box, math.degrees(radians)), ignore=difficult)


def _read(path: Path) -> list[Page]:
    return [parse_lines(path, label_lines(path), _parse)]


READER = Reader(
    'td500', ('.gt', '.txt'), _SIGNATURE, _read, frame=STORED, benchmark_names=r'IMG_\d{4}\.gt'
)
