"""Total-Text: polygons of any length, as official text, comma-separated rows or MATLAB files."""

import re
from functools import partial
from pathlib import Path

from .base import STORED, Instance, LabelError, Page, Reader, is_dont_care, located, make_instance
from .lines import label_lines, parse_lines
from .matlab import load_variables
from .rows import SIGNATURE, Row, count_coordinates, numbered_rows
from .shapes import flatten

# As the makers name the files, and as the authors of DB do.
_NAMES = r'(poly_)?gt_img\d+\.mat|poly_gt_img\d+\.txt|img\d+\.jpg\.txt'
_RECORD = re.compile(
    r'x *: *\[+([^\]]*)\]+ *, *y *: *\[+([^\]]*)\]+ *, *ornt *: *\[[^\]]*\] *, *'
    r'transcriptions *: *\[(.*)\]',
    re.IGNORECASE,
)
_RECORD_START = re.compile(r'^ *x *: *\[', re.IGNORECASE | re.MULTILINE)
_QUOTED = re.compile(r"""u?(['"])(.*)\1""")


def _read_official(path: Path) -> list[Page]:
    records: list[tuple[int, list[str]]] = []
    for number, line in label_lines(path):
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
    rows = numbered_rows(path)
    texts = (row.text_from(row.numbers - row.numbers % 2) for _, row in rows)
    has_transcriptions = any(text and not is_dont_care(text) for text in texts)

    def parse(row: Row) -> Instance:
        return row.instance(count_coordinates(row, has_transcriptions))

    return [parse_lines(path, rows, parse)]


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


_reader = partial(Reader, 'totaltext', frame=STORED, benchmark_names=_NAMES)
OFFICIAL_READER = _reader(('.txt',), _RECORD_START, _read_official)
ROWS_READER = _reader(('.txt', '.csv', '.tsv'), SIGNATURE, _read_rows)
MATLAB_READER = _reader(('.mat',), re.compile(r'\b(poly)?gt\b'), _read_matlab)
