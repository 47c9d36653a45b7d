"""Pascal VOC, with roLabelImg's rotated boxes and the polygons that other tools add."""

import math
import re
from pathlib import Path
from xml.etree.ElementTree import Element

from .base import (
    Instance,
    Page,
    Reader,
    attributed_instance,
    declared_size,
    located,
    read_xml,
    rectangle,
)
from .shapes import centred_rectangle, flatten, rotated


def _read(path: Path) -> list[Page]:
    root = read_xml(path)
    instances = []
    for number, element in enumerate(root.findall('object'), start=1):
        with located(f'{path}, object {number}'):
            instances.append(_instance(element))
    size = declared_size(root.findtext('size/width'), root.findtext('size/height'))
    return [Page(instances, root.findtext('filename', '').strip() or None, size)]


def _instance(element: Element) -> Instance:
    attributes = _children(element)
    # CVAT keeps the transcription and the rotation here.
    for attribute in element.findall('attributes/attribute'):
        attributes[attribute.findtext('name', '')] = attribute.findtext('value', '')
    outline = _outline(element, attributes.get('rotation'))
    instance = attributed_instance(outline, attributes, attributes.get('name'))
    return instance._replace(text=instance.text or instance.category)


def _outline(element: Element, degrees: str | None) -> list[float]:
    """The most exact of its shapes, since tools also write the upright box around it."""
    if polygon := _children(element.find('polygon')):
        numbers = range(1, max(1, len(polygon) // 2) + 1)
        return flatten((polygon[f'x{number}'], polygon[f'y{number}']) for number in numbers)
    if box := _children(element.find('robndbox')):
        x, y, width, height, radians = (float(box[key]) for key in ('cx', 'cy', 'w', 'h', 'angle'))
        return rotated(centred_rectangle(x, y, width, height), math.degrees(radians))
    if box := _children(element.find('bndbox')):
        return rotated(rectangle(box['xmin'], box['ymin'], box['xmax'], box['ymax']), degrees)
    raise ValueError('it has no bndbox, robndbox or polygon')


def _children(element: Element | None) -> dict[str, str]:
    return {} if element is None else {child.tag: (child.text or '').strip() for child in element}


READER = Reader('voc', ('.xml',), re.compile(r'<annotation[\s>]'), _read)
