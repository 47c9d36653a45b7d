"""Total-Text: polygons of any length, as official text, comma-separated rows or MATLAB files."""

import re
from pathlib import Path

from .base import (
    STORED,
    Instance,
    LabelError,
    Page,
    Reader,
    flatten,
    located,
    make_instance,
    numbered_lines,
    read_lines,
)
from .matlab import load_variables
from .rows import SIGNATURE, count_coordinates, split_row

_RECORD = re.compile(
    r'x *: *\[+([^\]]*)\]+ *, *y *: *\[+([^\]]*)\]+ *, *ornt *: *\[[^\]]*\] *, *'
    r'transcriptions *: *\[(.*)\]',
    re.IGNORECASE,
)
_RECORD_START = re.compile(r'^ *x *: *\[', re.IGNORECASE | re.MULTILINE)
_QUOTED = re.compile(r"""u?(['"])(.*)\1""")


def _read_official(path: Path) -> list[Page]:
    records: list[tuple[int, list[str]]] = []
    for number, line in numbered_lines(path):
        if _RECORD_START.match(line) or not records:
            records.append((number, []))
        records[-1][1].append(line)
    instances = []
    for number, lines in records:
        with located(f'{path}, line {number}'):
            if not (record := _RECORD.fullmatch(' '.join(lines))):
                raise ValueError('it is not "x: [[…]], y: [[…]], ornt: […], transcriptions: […]"')
            xs, ys = (record[group].replace(',', ' ').split() for group in (1, 2))
            quoted = _QUOTED.fullmatch(record[3].strip())
            instances.append(_instance(xs, ys, quoted[2] if quoted else record[3]))
    return [Page(instances)]


def _read_rows(path: Path) -> list[Page]:
    has_transcriptions = has_any_transcription(path)

    def parse(line: str) -> Instance:
        row = split_row(line)
        count = count_coordinates(row, has_transcriptions)
        return make_instance(row.coordinates(count), row.text_from(count))

    return read_lines(path, parse)


def has_any_transcription(path: Path) -> bool:
    with located(path):
        return not all(split_row(line).is_all_points for _, line in numbered_lines(path))


def _read_matlab(path: Path) -> list[Page]:
    tables = list(load_variables(path, 'polygt', 'gt').values())
    if not tables:
        raise LabelError(f'{path}: it has no variable polygt')
    instances = []
    for number, row in enumerate(tables[0], start=1):
        with located(f'{path}, row {number}'):
            instances.append(_instance(row[1].ravel(), row[3].ravel(), ''.join(row[4].ravel())))
    return [Page(instances)]


def _instance(xs: list, ys: list, text: str) -> Instance:
    if len(xs) != len(ys):
        raise ValueError(f'it has {len(xs)} values of x but {len(ys)} of y')
    return make_instance(flatten(zip(xs, ys, strict=True)), text, ignore=not text)


OFFICIAL_READER = Reader('totaltext', ('.txt',), _RECORD_START, _read_official, frame=STORED)
ROWS_READER = Reader('totaltext', ('.txt', '.csv'), SIGNATURE, _read_rows, frame=STORED)
MATLAB_READER = Reader(
    'totaltext', ('.mat',), re.compile(r'\b(poly)?gt\b'), _read_matlab, frame=STORED
)
