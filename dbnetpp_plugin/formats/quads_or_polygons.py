"""Whether numbers after the eighth are more points, as in Total-Text, or text, as in ICDAR."""

from collections.abc import Iterable
from pathlib import Path

from .base import LabelError, located
from .rows import count_coordinates, numbered_rows, starts_with_quad

# Among this many rows for each, a doubtful row is a transcription such as "12,14, High Street".
_ROWS_PER_DOUBT = 200


def are_polygons(paths: Iterable[Path]) -> bool:
    doubts, total = [], 0
    for path in paths:
        for number, row in numbered_rows(path):
            total += 1
            # Total-Text marks some illegible text with only a point or two.
            if row.numbers in (2, 4) and row.text_from(row.numbers) == '#':
                return True
            if row.numbers < 10:
                continue
            with located(f'{path}, line {number}'):
                if count_coordinates(row, has_transcriptions=False) == 8:
                    continue
                if not starts_with_quad(row):
                    return True
            doubts.append(f'{path}, line {number}: {row.text_from(8)[:40]!r}')
    if len(doubts) * _ROWS_PER_DOUBT > total:
        raise LabelError(
            f'{doubts[0]} may be a transcription or more points. Say which, with --format icdar '
            '(four corners) or --format totaltext (polygons).'
        )
    return False
