"""Label Studio's JSON export: tasks, whose shapes are in percent of the image's sides."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from ..files import IMAGE_SUFFIXES
from .base import (
    SET_FILE,
    VIEW,
    Instance,
    Page,
    Reader,
    declared_size,
    is_set,
    located,
    make_instance,
    read_json,
    rectangle,
)
from .shapes import ellipse, flatten, rotated, scaled

_SIGNATURE = re.compile(r'"(from_name|original_width|was_cancelled|file_upload)"\s*:')
_CLASS_KEYS = ('labels', 'rectanglelabels', 'polygonlabels', 'ellipselabels', 'keypointlabels')


def _read(path: Path) -> Iterator[Page]:
    content = read_json(path)
    for number, task in enumerate(content if isinstance(content, list) else [content], start=1):
        with located(f'{path}, task {number}'):
            if 'data' not in task:
                raise ValueError('it has no field "data"; export it as JSON, not as JSON-MIN')
            if (results := _results(task)) is None:
                continue
            page = _page(results)
            page.image, page.is_upload = _image(task)
        yield page


def _results(task: dict[str, Any]) -> list[dict[str, Any]] | None:
    """The ground truth, or else the latest annotation. None if the task is not labelled."""
    annotations = task.get('annotations') or task.get('completions') or ()
    if not (done := [each for each in annotations if not is_set(each.get('was_cancelled'))]):
        return None
    best = max(done, key=lambda a: (is_set(a.get('ground_truth')), str(a.get('updated_at'))))
    return best['result']


def _image(task: dict[str, Any]) -> tuple[str, bool]:
    """Its path, and whether it was uploaded. The project chooses the name of the field."""
    urls = [urlsplit(value.strip()) for value in task['data'].values() if isinstance(value, str)]
    # A local file is served as /data/local-files/?d=PATH.
    paths = [parse_qs(url.query).get('d', [unquote(url.path)])[0] for url in urls]
    images = [path for path in paths if path.lower().endswith(IMAGE_SUFFIXES)]
    if len({Path(image).name for image in images}) > 1:
        raise ValueError(f'it has several images: {", ".join(images)}')
    if not (image := next(iter(images), task.get('file_upload'))):
        raise ValueError('its data names no image')
    if not images or re.match(r'(/data)?/?upload/', image):
        return Path(image).name, True
    # The folders are those of a server, which a leading slash says.
    return '/' + image.lstrip('/'), False


def _page(results: list[dict[str, Any]]) -> Page:
    # A shape, its class and its transcription are separate results with the same id.
    regions: defaultdict[Any, dict[str, Any]] = defaultdict(dict)
    size = None
    for index, result in enumerate(results):
        value, region = result.get('value') or {}, regions[result.get('id', index)]
        region |= value
        # Projects with no text area keep the transcription in the region's note.
        region.setdefault('text', (result.get('meta') or {}).get('text'))
        size = size or declared_size(result.get('original_width'), result.get('original_height'))
    if any('rle' in region for region in regions.values()):
        raise ValueError('it has a brush mask; only rectangles, polygons and ellipses are read')
    shapes = [region for region in regions.values() if region.keys() & {'x', 'points'}]
    return Page([_instance(shape, size) for shape in shapes], size=size, is_normalised=True)


def _instance(region: dict[str, Any], size: tuple[int, int] | None) -> Instance:
    if size is None and float(region.get('rotation') or 0):
        raise ValueError('a rotated shape needs original_width and original_height')
    width, height = size or (1, 1)
    outline = scaled(_outline(region), (width / 100, height / 100))
    if 'points' not in region:
        # In pixels, about a rectangle's first corner or an ellipse's centre.
        pivot = complex(float(region['x']) * width, float(region['y']) * height) / 100
        outline = rotated(outline, region.get('rotation'), pivot)
    text = region.get('text') or ''
    category = next((region[key][0] for key in _CLASS_KEYS if region.get(key)), None)
    return make_instance(
        scaled(outline, (1 / width, 1 / height)),
        text if isinstance(text, str) else ' '.join(map(str, text)),
        len(outline) < 6,
        category,
    )


def _outline(region: dict[str, Any]) -> list[float]:
    """`image_rotation` only rotates the editor's canvas, so it does not enter."""
    if 'points' in region:
        return flatten(region['points'])
    x, y = float(region['x']), float(region['y'])
    if 'radiusX' in region:
        return ellipse(x, y, float(region['radiusX']), float(region['radiusY']))
    if 'height' in region:
        return rectangle(x, y, x + float(region['width']), y + float(region['height']))
    return [x, y]


READER = Reader('labelstudio', ('.json',), _SIGNATURE, _read, SET_FILE, VIEW)
