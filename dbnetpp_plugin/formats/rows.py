"""Rows of coordinates and then a transcription, which may itself be digits and commas."""

import re
from typing import NamedTuple

import cv2
import numpy as np

from .base import MAX_POINTS, NUMBER

# A number and the separator after it.
CELL = rf'(?: *"?{NUMBER}"? *[,;\t])'
SIGNATURE = re.compile(rf'^\ufeff?{CELL}{{2}}', re.MULTILINE)
_SEPARATOR = re.compile('[,;\t]')
_NUMBER = re.compile(rf' *"?{NUMBER}"? *')
_LEADING_ZERO = re.compile(r' *0\d')
_GROUPED_DIGITS = re.compile(r'\d{1,3}(,\d{3})+(\.\d+)?')


class Row(NamedTuple):
    """Its fields, of which the first `numbers` are numbers."""

    fields: list[str]
    numbers: int
    separator: str

    def coordinates(self, count: int) -> list[float]:
        if self.numbers < count:
            raise ValueError(f'it starts with {self.numbers} numbers, not {count} coordinates')
        return [float(field.replace('"', '')) for field in self.fields[:count]]

    def text_from(self, index: int) -> str:
        return unquote(self.separator.join(self.fields[index:]).strip())

    @property
    def is_all_points(self) -> bool:
        return self.numbers == len(self.fields) and self.numbers % 2 == 0


def unquote(field: str) -> str:
    """Undo a spreadsheet's quoting."""
    is_quoted = len(field) > 1 and field[0] == field[-1] == '"'
    return field[1:-1].replace('""', '"') if is_quoted else field


def split_row(line: str) -> Row:
    separator = found[0] if (found := _SEPARATOR.search(line)) else ','
    fields = line.split(separator)
    if len(fields) > 4 * MAX_POINTS:
        raise ValueError(f'it has {len(fields)} fields; the limit is {MAX_POINTS} points')
    numbers = 0
    for field in fields:
        if not (field.isdecimal() or _NUMBER.fullmatch(field)):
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
    if has_transcriptions and row.is_all_points and count > 8:
        last = row.text_from(count - 2)
        if _GROUPED_DIGITS.fullmatch(last) and _ends_with_point(row, count):
            raise ValueError(f'{last} may be a point or the transcription')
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
