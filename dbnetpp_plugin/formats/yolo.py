"""YOLO: a class, then a box or a polygon's points, as shares of the image's sides."""

import re
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from .base import VIEW, Instance, Page, Reader, located, make_instance, read_text
from .lines import label_lines, parse_lines
from .shapes import centred_rectangle

CLASS_FILES = ('data.yaml', 'data.yml', 'dataset.yaml', 'classes.txt', 'obj.names')
# From labels/train up to the set's own folder.
_FOLDERS_SEARCHED = 3
# The corners of a rotated box may lie outside the image.
_LOWEST, _HIGHEST = -1, 2


def _row_pattern(mark: str, separators: str) -> str:
    """A class and four numbers under 2, with `mark` before the decimals."""
    index = rf'\d+(?:{mark}\d*[eE]\+\d+|{mark}0*)?'
    share = rf'-?(?:\d(?:{mark}\d+)?[eE]-\d+|[01]?{mark}\d+(?:[eE]\+0+)?|[01])'
    return rf'^[ \t"]*(?=.*(?:{mark}\d|\de-)){index}(?:[{separators}]+{share}){{4}}(?![\d{mark}])'


_SIGNATURE = re.compile(
    _row_pattern(r'\.', ' \t,;"') + '|' + _row_pattern(',', ' \t;"'), re.MULTILINE
)


class _Description(NamedTuple):
    names: dict[str, str]
    has_keypoints: bool = False


def _read(path: Path) -> list[Page]:
    page = parse_lines(path, label_lines(path), partial(_parse, _description_near(path)))
    page.is_normalised = True
    return [page]


def _parse(description: _Description, line: str) -> Instance:
    fields = re.split(r'[\s;]+', line.replace('"', '').strip(',; '))
    if len(fields) == 1 or fields[0].endswith(','):
        fields = re.split(r'\s*,\s*', ' '.join(fields))
    index, *values = (float(field.replace(',', '.')) for field in fields)
    values = values[:4] if description.has_keypoints else values
    if not index.is_integer():
        raise ValueError('it does not start with the number of a class')
    if len(values) < 4 or len(values) % 2:
        raise ValueError(
            f'it has {len(values)} numbers after the class, but a box has 4 and a polygon 2 per '
            'point; a confidence or an angle cannot follow them'
        )
    if not all(_LOWEST <= value <= _HIGHEST for value in values):
        raise ValueError("its numbers are not shares of the image's width and height")
    category = description.names.get(number := str(int(index))) or number
    polygon = centred_rectangle(*values) if len(values) == 4 else values
    return make_instance(polygon, category=category)


def _description_near(label: Path) -> _Description:
    for folder in label.parents[:_FOLDERS_SEARCHED]:
        for path in filter(Path.is_file, map(folder.joinpath, CLASS_FILES)):
            with located(path):
                return _parse_description(read_text(path), path.suffix in ('.yaml', '.yml'))
    return _Description({})


@lru_cache(8)
def _parse_description(text: str, is_yaml: bool) -> _Description:
    if not is_yaml:
        return _Description(_numbered(text.strip().split('\n')))
    import yaml

    try:
        # This loader makes only strings, lists and dicts, so a class named "no" keeps its name.
        content = yaml.load(text, yaml.BaseLoader) or {}
    except yaml.YAMLError as error:
        raise ValueError(f'it is not valid YAML ({" ".join(str(error).split())})') from None
    names = content.get('names') or {}
    names = _numbered(names) if isinstance(names, list) else names
    # Darknet's "names" is the path of another file.
    names = {key: name.strip() for key, name in names.items()} if isinstance(names, dict) else {}
    return _Description(names, 'kpt_shape' in content)


def _numbered(names: list[str]) -> dict[str, str]:
    return {str(index): name.strip() for index, name in enumerate(names)}


READER = Reader('yolo', ('.txt',), _SIGNATURE, _read, frame=VIEW)
