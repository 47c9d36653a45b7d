"""CVAT for images: a whole task's or project's shapes in one XML file."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from .base import (
    SET_FILE,
    Instance,
    Page,
    Reader,
    attributed_instance,
    declared_size,
    located,
    read_xml,
    rectangle,
)
from .shapes import ellipse, flatten, rotated

_NOT_OUTLINES = ('polyline', 'points')
_SKIPPED = ('tag', 'skeleton', 'cuboid')


def _read(path: Path) -> Iterator[Page]:
    root = read_xml(path)
    if root.find('track') is not None:
        raise ValueError('it holds tracks of a video; export it as "CVAT for images"')
    for image in root.findall('image'):
        with located(f'{path}, image {image.get("name")}'):
            instances = [_instance(shape) for shape in image if shape.tag not in _SKIPPED]
            size = declared_size(image.get('width'), image.get('height'))
            page = Page(instances, image.attrib['name'], size, split=image.get('subset'))
        yield page


def _instance(shape: Element) -> Instance:
    attributes = {child.get('name'): child.text for child in shape.findall('attribute')}
    outline = rotated(_outline(shape), shape.get('rotation'))
    return attributed_instance(outline, attributes, shape.get('label'), shape.tag in _NOT_OUTLINES)


def _outline(shape: Element) -> list[float]:
    def numbers(*names: str) -> list[float]:
        return [float(shape.attrib[name]) for name in names]

    match shape.tag:
        case 'box':
            return rectangle(*numbers('xtl', 'ytl', 'xbr', 'ybr'))
        case 'ellipse':
            return ellipse(*numbers('cx', 'cy', 'rx', 'ry'))
        case 'mask':
            left, top, width, height = numbers('left', 'top', 'width', 'height')
            return rectangle(left, top, left + width, top + height)
        case 'polygon' | 'polyline' | 'points':
            return flatten(point.split(',') for point in shape.attrib['points'].split(';'))
    raise ValueError(f'the shape <{shape.tag}> is unknown')


READER = Reader('cvat', ('.xml',), re.compile(r'<annotations[\s>]'), _read, SET_FILE)
