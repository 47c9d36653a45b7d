"""MSRA-TD500: an index, a difficulty flag, an upright box, and its turn about its centre."""

import cmath
import re
from functools import partial

from .base import NUMBER, STORED, Instance, Reader, flatten, make_instance, read_lines

_SIGNATURE = re.compile(rf'^[ \t]*\d+[ \t]+[01](?:[ \t]+{NUMBER}){{5}}[ \t]*$', re.MULTILINE)


def _parse(line: str) -> Instance:
    if len(fields := line.split()) != 7:
        raise ValueError(f'it has {len(fields)} numbers, not 7')
    _, difficult, left, top, width, height, radians = map(float, fields)
    centre, turn = complex(left + width / 2, top + height / 2), cmath.exp(1j * radians)
    corners = [
        centre + turn * complex(x * width, y * height) / 2
        for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))
    ]
    return make_instance(flatten((z.real, z.imag) for z in corners), ignore=difficult)


READER = Reader(
    'td500', ('.gt', '.txt'), _SIGNATURE, partial(read_lines, parse=_parse), frame=STORED
)
