"""What every reader yields, and the checks that they share."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

MAX_POINTS = 10_000
MAX_COORDINATE = 1_000_000
# In MiB: one image's text file, one that may embed its image, and a whole set's.
SMALL_FILE, EMBEDDING_FILE, SET_FILE = 16, 256, 4096

STORED, VIEW = 'stored', 'view'
# Digits can match in one way only, or a row of them would take exponential time to refuse.
NUMBER = r'[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?'
NOT_UTF8 = 'it is not UTF-8 text; save it as UTF-8'

# Users name the attributes of a shape themselves.
_TEXT_KEYS = ('transcription', 'text', 'content', 'description')
_IGNORE_KEYS = ('ignore', 'difficult', 'illegible', 'illegibility', 'iscrowd')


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
        embedded: Returns the bytes of the image, if the label file holds them.
        is_normalised: Whether the coordinates are shares of the image's width and height.
        split: The name of the subset that the labels put the image in.
        is_upload: Whether a server has changed the image's name, as Label Studio's does.
    """

    instances: list[Instance]
    image: str | None = None
    size: tuple[int, int] | None = None
    embedded: Callable[[], bytes] | None = None
    is_normalised: bool = False
    split: str | None = None
    is_upload: bool = False


class Reader(NamedTuple):
    """
    Attributes:
        format: Its name for `--format`, which the variants of a format share.
        signature: Found near the start of its files; for MATLAB files, among the variables' names.
        frame: Whether it labels the pixels as STORED or as displayed (VIEW), if that is known.
        benchmark_names: If given, `frame` is the convention of a benchmark, not of the format. It
            then holds only where the name of the label file or the image is one of these.
    """

    format: str
    suffixes: tuple[str, ...]
    signature: re.Pattern[str]
    read: Callable[[Path], Iterable[Page]]
    max_mebibytes: int = SMALL_FILE
    frame: str | None = None
    benchmark_names: str | None = None

    @property
    def lists_many_images(self) -> bool:
        return self.max_mebibytes == SET_FILE

    def usual_frame(self, *files: Path) -> str | None:
        names = self.benchmark_names
        is_known = not names or any(re.fullmatch(names, file.name, re.I) for file in files)
        return self.frame if is_known else None


def make_instance(
    coordinates: Iterable[Any], text: Any = '', ignore: Any = False, category: Any = None
) -> Instance:
    """A transcription or class of nothing but # signs means don't-care in every format."""
    polygon = [float(value) for value in coordinates]
    if not polygon or len(polygon) % 2:
        raise ValueError(f'{len(polygon)} coordinates do not make points')
    if len(polygon) > 2 * MAX_POINTS:
        raise ValueError(f'a polygon has {len(polygon) // 2} points; the limit is {MAX_POINTS}')
    if not all(-MAX_COORDINATE <= value <= MAX_COORDINATE for value in polygon):
        raise ValueError(f'a coordinate is not a number within ±{MAX_COORDINATE}')
    text = '' if text is None else str(text)
    category = '' if category is None else str(category).strip()
    ignore = is_set(ignore) or is_dont_care(text) or is_dont_care(category)
    return Instance(polygon, text, ignore, category)


def attributed_instance(
    coordinates: Iterable[Any], attributes: Mapping[Any, Any], category: Any, ignore: bool = False
) -> Instance:
    """For tools that keep the transcription and the flags among a shape's attributes."""
    values = {str(key).strip().lower(): value for key, value in attributes.items()}
    texts = (text for text in map(values.get, _TEXT_KEYS) if not isinstance(text, bool))
    text = next((text for text in texts if text not in (None, '')), '')
    # A transcription under a name that we do not know still marks don't-care.
    is_marked = any(isinstance(value, str) and value.strip() == '###' for value in values.values())
    ignore = ignore or is_marked or is_set(*map(values.get, _IGNORE_KEYS))
    return make_instance(coordinates, text, ignore, category)


def is_dont_care(text: str) -> bool:
    return set(text := text.strip()) == {'#'} or text == '__ignore__'


def is_set(*flags: Any) -> bool:
    """Whether any flag is on, also where a tool has written it as text."""
    off = ('', '0', '0.0', 'false', 'no', 'none', 'unspecified', '__undefined__')
    return any(flag and str(flag).strip().lower() not in off for flag in flags)


def declared_size(width: Any, height: Any) -> tuple[int, int] | None:
    """Tools that could not open the image write 0 or 1."""
    size = round(float(width or 0)), round(float(height or 0))
    return size if min(size) > 0 and max(size) > 1 else None


def rectangle(x0: Any, y0: Any, x1: Any, y1: Any) -> list[float]:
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
    except json.JSONDecodeError as error:
        raise LabelError(f'{place}: {error}, so it is not valid JSON') from None
    except ElementTree.ParseError as error:
        raise LabelError(f'{place}: {error}, so it is not valid XML') from None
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
    text = path.read_text(encoding='utf-8-sig', errors='replace')
    if '\0' in text[:4]:
        raise LabelError(f'{path}: {NOT_UTF8}')
    return text


def read_json(path: Path) -> Any:
    return json.loads(read_text(path))


def read_xml(path: Path) -> ElementTree.Element:
    return ElementTree.fromstring(read_text(path).lstrip())


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that hold more than blanks and separators."""
    for number, line in enumerate(read_text(path).split('\n'), start=1):
        # Files that were joined keep their byte-order marks.
        line = line.lstrip('\ufeff').strip()
        if line.strip(',;"\t \x1a'):
            yield number, line
