"""The lines of a label file, without the titles, headers and comments that people add."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from .base import NUMBER, Instance, LabelError, Page, numbered_lines

_NUMBER_FIELD = rf'(?<![^\s,;"]){NUMBER}(?![^\s,;"])'
_STARTS_WITH_NUMBER = re.compile(rf'"?{NUMBER}"? *(?:[,;\t]|$| {_NUMBER_FIELD})')
_JSON_OR_IMAGE = re.compile(r'\{|\[\s*[\[\]]|^[^,;:\t]*\.(?:jpe?g|png|bmp|tiff?|webp)\b', re.I)
_COMMENT_STARTS = ('#', '//', '```')
_AXIS = re.compile(r'(?<![a-z])([xy])(?:min|max)?(?![a-z])')


def may_be_label(line: str) -> bool:
    """True also for a broken label, which must be reported rather than skipped as prose."""
    return bool(
        _STARTS_WITH_NUMBER.match(line)
        or _JSON_OR_IMAGE.search(line)
        or len(re.findall(_NUMBER_FIELD, line)) >= 4
    )


def label_lines(path: Path, starts_with_points: bool = False) -> list[tuple[int, str]]:
    """With `starts_with_points`, a header must name the first columns as x and y in turn."""
    lines = [
        (number, line)
        for number, line in numbered_lines(path)
        if not line.startswith(_COMMENT_STARTS) or may_be_label(line)
    ]
    start = next((i for i, (_, line) in enumerate(lines) if may_be_label(line)), len(lines))
    headers = [(number, line) for number, line in lines[:start] if _axes(line)]
    for number, line in headers if starts_with_points else ():
        if not re.fullmatch('(xy)+-*', _axes(line)):
            raise LabelError(
                f'{path}, line {number}: the columns must start with x1, y1, x2, y2: {line[:80]!r}'
            )
    # A file of nothing but prose is not the label file of an image without text.
    return lines[start:] if start < len(lines) or headers else lines


def parse_lines[T](
    path: Path, lines: Iterable[tuple[int, T]], parse: Callable[[T], Instance]
) -> Page:
    """The page of a file that has one instance per line."""
    instances = []
    for number, line in lines:
        try:
            instances.append(parse(line))
        except ValueError as error:
            raise LabelError(f'{path}, line {number}: {error}: {str(line)[:80]!r}') from None
    return Page(instances)


def _axes(line: str) -> str:
    """x, y or - for each column of a header that names coordinates; otherwise nothing."""
    names = (_AXIS.search(name) for name in re.split('[,;\t]', line.lower()))
    axes = ''.join(name[1] if name else '-' for name in names)
    return axes if len(axes) - axes.count('-') >= 4 else ''
