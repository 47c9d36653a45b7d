"""Rows of coordinates and then a transcription, which may itself be digits and commas."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from .base import MAX_POINTS, NUMBER, Instance, Page, is_dont_care, located, make_instance
from .lines import label_lines, may_be_label, parse_lines

# A number and the separator after it.
CELL = rf'(?: *"?{NUMBER}"? *[,;\t])'
SIGNATURE = re.compile(rf'^\ufeff?{CELL}{{2}}', re.MULTILINE)
_NUMBER = re.compile(rf'\s*("?) *{NUMBER} *\1\s*')
_OPEN_QUOTE = re.compile(r'[,;\t] *"(?:[^"]|"")*$')
_LEADING_ZERO = re.compile(r' *0\d')
# What spreadsheets and scripts leave in place of a number.
_LOST_VALUE = re.compile(r'|n/?a|nan|null|none|-?inf|#[a-z/0]+[!?]?', re.IGNORECASE)
_THOUSANDS = re.compile(r'[1-9][.,]\d{3}')


class Row(NamedTuple):
    """Its fields, with their quotes, of which the first `numbers` are numbers.

    Attributes:
        is_padded: Whether empty fields at its end are a spreadsheet's, not commas of the text.
    """

    fields: list[str]
    numbers: int
    separator: str
    is_padded: bool = False

    def __str__(self) -> str:
        return self.separator.join(self.fields)

    def coordinates(self, count: int) -> list[float]:
        if self.numbers < count:
            raise ValueError(f'it starts with {self.numbers} numbers, not {count} coordinates')
        fields = [unquote(field.strip()) for field in self.fields[:count]]
        # Where a comma may be the decimal mark, either mark may also group digits.
        marked = [f for f in fields if '.' in f or ',' in f] if self.separator != ',' else []
        if 0 < len(marked) < count and all(map(_THOUSANDS.fullmatch, marked)):
            raise ValueError(f'{marked[0]} may have decimals or thousands; write it without either')
        return [float(field.replace(',', '.')) for field in fields]

    def text_from(self, index: int) -> str:
        fields = self.fields[index:]
        while self.is_padded and fields and fields[-1].strip() in ('', '""'):
            fields.pop()
        return unquote(self.separator.join(fields).strip())

    def instance(self, count: int) -> Instance:
        """`count` coordinates and the text. A ### in any later column marks don't-care."""
        coordinates = self.coordinates(count)
        rest = [unquote(field.strip()) for field in self.fields[count:]]
        first, *others = rest[self.numbers - count :][:3] or ['']
        if _LOST_VALUE.fullmatch(first) and sum(map(bool, map(_NUMBER.fullmatch, others))) == 2:
            raise ValueError(f'field {self.numbers + 1} is not a coordinate')
        ignore = '###' in rest or (bool(rest) and is_dont_care(rest[0]) and not any(rest[1:]))
        return make_instance(coordinates, self.text_from(count), ignore)

    @property
    def is_all_points(self) -> bool:
        return self.numbers == len(self.fields) and self.numbers % 2 == 0


def unquote(field: str) -> str:
    """Undo a spreadsheet's quoting."""
    is_quoted = len(field) > 1 and field[0] == field[-1] == '"'
    return field[1:-1].replace('""', '"') if is_quoted else field


def read_rows(path: Path, parse: Callable[[Row], Instance]) -> list[Page]:
    return [parse_lines(path, numbered_rows(path), parse)]


def numbered_rows(path: Path) -> list[tuple[int, Row]]:
    lines: list[tuple[int, str]] = []
    for number, line in label_lines(path, starts_with_points=True):
        if lines and _OPEN_QUOTE.search(lines[-1][1]) and not may_be_label(line):
            lines[-1] = (lines[-1][0], f'{lines[-1][1]}\n{line}')
        else:
            lines.append((number, line))
    with located(path):
        rows = [(number, _split(line)) for number, line in lines]
    # The header that pandas writes for columns without names.
    if rows and rows[0][1].fields == list(map(str, range(len(rows[0][1].fields)))) != ['0']:
        del rows[0]
    is_table = len({len(row.fields) for _, row in rows}) == 1
    is_padded = is_table or not any(row.fields[-1] for _, row in rows)
    return [(number, row._replace(is_padded=is_padded)) for number, row in rows]


def _split(line: str) -> Row:
    """At the separator that gives the most numbers, as a comma may also be a decimal mark."""
    rows = [_split_at(line, separator) for separator in ',;\t' if separator in line]
    return max(rows, key=lambda row: row.numbers, default=Row([line], 0, ','))


def split_fields(line: str, separator: str) -> list[str]:
    """With their quotes. Not `csv`, since a text may also have quotes that nobody has escaped."""
    if '"' not in line:
        return line.split(separator)
    field = rf'( *"(?:[^"]|"")*" *(?={separator})|[^{separator}]*){separator}'
    return re.findall(field, line + separator)


def _split_at(line: str, separator: str) -> Row:
    if (count := line.count(separator) + 1) > 4 * MAX_POINTS:
        raise ValueError(f'a row has {count} fields; the limit is {MAX_POINTS} points')
    fields = split_fields(line, separator)
    numbers = 0
    for field in fields:
        number = field if separator == ',' else field.replace(',', '.')
        is_quoted_text = numbers >= 8 and '"' in field and '"' not in fields[0]
        if is_quoted_text or not (field.isdecimal() or _NUMBER.fullmatch(number)):
            break
        numbers += 1
    return Row(fields, numbers, separator)


def count_coordinates(row: Row, has_transcriptions: bool) -> int:
    """How many of a row's numbers outline a polygon of any length.

    Trailing numbers belong to the transcription if they make no point near the others.
    """
    count = row.numbers - row.numbers % 2
    if not count or sum(map(str.isdecimal, row.fields[row.numbers :])) > 3:
        raise ValueError(f'field {row.numbers + 1} is not a coordinate')
    if has_transcriptions and row.is_all_points and count > 8 and _ends_with_point(row, count):
        raise ValueError(
            f'{row.text_from(count - 2)} may be a point or the transcription; put the '
            'transcription in quotes, or end a row that has none with a comma'
        )
    for end in range(10, count + 1, 2)[-3:]:
        if not _ends_with_point(row, end):
            return end - 2
    return count


def starts_with_quad(row: Row) -> bool:
    """Whether the first four points make a box by themselves, as a longer polygon's do not."""
    quad = np.array(row.coordinates(8), np.float32).reshape(4, 2)
    width, height = cv2.minAreaRect(quad)[1]
    return cv2.contourArea(quad) > 0.75 * width * height > 0


def _ends_with_point(row: Row, count: int) -> bool:
    if any(map(_LEADING_ZERO.match, row.fields[count - 2 : count])):
        return False
    *others, x, y = row.coordinates(count)
    left, right, top, bottom = (
        min(others[::2]),
        max(others[::2]),
        min(others[1::2]),
        max(others[1::2]),
    )
    reach = 2 * max(right - left, bottom - top)
    return left - reach <= x <= right + reach and top - reach <= y <= bottom + reach
