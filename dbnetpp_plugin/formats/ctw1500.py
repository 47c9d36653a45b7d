"""SCUT-CTW1500: 14 points per line of text, in the original, revised and XML forms."""

import re
from functools import partial
from pathlib import Path

from .base import NUMBER, STORED, Instance, Page, Reader, located, make_instance, read_xml
from .rows import CELL, Row, read_rows

_TEXT_SIGNATURE = re.compile(
    rf'^{CELL}{{28}}(?: *"?####|{CELL}{{3}} *"?{NUMBER}[ ",;\t]*$)', re.MULTILINE
)
# The original's offsets may miss its rectangle by a little.
_RECTANGLE_SLACK = 0.25
_NAMES = r'(000)?[01]\d{3}\.(txt|xml)'


def _parse(row: Row) -> Instance:
    if row.numbers == 28 and row.text_from(28).startswith('####'):
        return make_instance(row.coordinates(28), row.text_from(28)[4:])
    if row.numbers != 32:
        raise ValueError(f'it has {row.numbers} numbers, not 32, nor 28 and then ####')
    left, top, right, bottom, *offsets = row.coordinates(32)
    width, height = right - left, bottom - top
    slack = 5 + _RECTANGLE_SLACK * max(width, height)
    if abs(max(offsets[::2]) - width) > slack or abs(max(offsets[1::2]) - height) > slack:
        raise ValueError(
            'its offsets do not fit its rectangle; --format totaltext reads plain points'
        )
    return make_instance(value + (left, top)[index % 2] for index, value in enumerate(offsets))


def _read_xml(path: Path) -> list[Page]:
    instances = []
    for number, box in enumerate(read_xml(path).iter('box'), start=1):
        with located(f'{path}, box {number}'):
            points = box.findtext('segs', '').replace(',', ' ').split()
            instances.append(make_instance(points, box.findtext('label')))
    return [Page(instances)]


TEXT_READER = Reader(
    'ctw1500',
    ('.txt',),
    _TEXT_SIGNATURE,
    partial(read_rows, parse=_parse),
    frame=STORED,
    benchmark_names=_NAMES,
)
XML_READER = Reader(
    'ctw1500', ('.xml',), re.compile('<segs>'), _read_xml, frame=STORED, benchmark_names=_NAMES
)
