"""What every reader yields, and the checks that they share."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

MAX_POINTS = 10_000
MAX_COORDINATE = 1_000_000
# In MiB: one image's text file, one that may embed its image, and a whole set's.
SMALL_FILE, EMBEDDING_FILE, SET_FILE = 16, 256, 4096

STORED, VIEW = 'stored', 'view'
# Digits can match in one way only, or a row of them would take exponential time to refuse.
NUMBER = r'[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?'


class LabelError(ValueError):
    """Its message names the file, the place and the cause."""


class Instance(NamedTuple):
    polygon: list[float]
    text: str
    ignore: bool
    category: str = ''


@dataclass
class Page:
    """One image's labels.

    Attributes:
        image: The image's path as the labels give it; without one, the file's name stands for it.
        size: The (width, height) that the labels declare.
        embedded: The image itself, in base64.
    """

    instances: list[Instance]
    image: str | None = None
    size: tuple[int, int] | None = None
    embedded: str | None = None


class Reader(NamedTuple):
    """
    Attributes:
        format: Its name for `--format`, which the variants of a format share.
        signature: Found near the start of its files; for MATLAB files, among the variables' names.
        frame: Whether it labels the STORED pixels or the VIEW that EXIF asks for, if that is known.
    """

    format: str
    suffixes: tuple[str, ...]
    signature: re.Pattern[str]
    read: Callable[[Path], Iterable[Page]]
    max_mebibytes: int = SMALL_FILE
    frame: str | None = None


def make_instance(
    coordinates: Iterable[Any], text: Any = '', ignore: Any = False, category: Any = None
) -> Instance:
    """A transcription of nothing but # signs means don't-care in every format."""
    polygon = [float(value) for value in coordinates]
    if not polygon or len(polygon) % 2:
        raise ValueError(f'{len(polygon)} coordinates do not make points')
    if len(polygon) > 2 * MAX_POINTS:
        raise ValueError(f'a polygon has {len(polygon) // 2} points; the limit is {MAX_POINTS}')
    if not all(-MAX_COORDINATE <= value <= MAX_COORDINATE for value in polygon):
        raise ValueError(f'a coordinate is not a number within ±{MAX_COORDINATE}')
    text = '' if text is None else str(text)
    ignore = is_set(ignore) or set(text.strip()) == {'#'}
    return Instance(polygon, text, ignore, '' if category is None else str(category).strip())


def is_set(*flags: Any) -> bool:
    """Whether any flag is on, also where a tool has written it as text."""
    return any(flag and str(flag).lower() not in ('0', 'false') for flag in flags)


def declared_size(width: Any, height: Any) -> tuple[int, int] | None:
    return (int(width), int(height)) if width and height else None


def flatten(points: Iterable[Iterable[float]]) -> list[float]:
    pairs = [list(map(float, point)) for point in points]
    if any(len(pair) != 2 for pair in pairs):
        raise ValueError('a point is not [x, y]')
    return list(chain.from_iterable(pairs))


def rectangle(x0: float, y0: float, x1: float, y1: float) -> list[float]:
    """Clockwise from the top left, whichever two opposite corners are given."""
    (left, right), (top, bottom) = sorted(map(float, (x0, x1))), sorted(map(float, (y0, y1)))
    return [left, top, right, top, right, bottom, left, bottom]


@contextmanager
def located(place: str | os.PathLike[str]) -> Iterator[None]:
    """Turn what malformed content raises into a LabelError that says where."""
    try:
        yield
    except LabelError:
        raise
    except KeyError as error:
        raise LabelError(f'{place}: the field {error} is missing') from None
    except (
        AttributeError,
        IndexError,
        OverflowError,
        RecursionError,
        TypeError,
        ValueError,
    ) as error:
        raise LabelError(f'{place}: {error}') from None


def read_text(path: Path) -> str:
    # A stray byte in a transcription must not cost the outlines; the report counts them.
    return path.read_text(encoding='utf-8-sig', errors='replace')


def read_json(path: Path) -> Any:
    return json.loads(read_text(path))


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that hold more than blanks and separators."""
    for number, line in enumerate(read_text(path).split('\n'), start=1):
        # Files that were joined keep their byte-order marks.
        line = line.lstrip('\ufeff').strip()
        if line.strip(',;\x1a'):
            yield number, line


def read_lines(path: Path, parse: Callable[[str], Instance]) -> list[Page]:
    """The page of a file that has one instance a line."""
    instances = []
    for number, line in numbered_lines(path):
        try:
            instances.append(parse(line))
        except ValueError as error:
            cause = 'the file is not UTF-8 text' if '\0' in line else error
            raise LabelError(f'{path}, line {number}: {cause}: {line[:80]!r}') from None
    return [Page(instances)]
