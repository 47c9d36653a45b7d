"""Detections in other tools' formats. A record is one JSON line of `dbnetpp detect`."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any
from xml.etree import ElementTree

import cv2
import numpy as np

type Record = dict[str, Any]


def labelme_page(record: Record, names: Sequence[str], image: str) -> dict[str, Any]:
    shapes = [
        dict(label=name, points=points, group_id=None, shape_type='polygon', flags={})
        for name, points in zip(names, record['polygons'], strict=True)
    ]
    width, height = record['size']
    page: dict[str, Any] = dict(
        version='5.0.0', flags={}, shapes=shapes, imagePath=image, imageData=None
    )
    return dict(page, imageWidth=width, imageHeight=height)


def ppocrlabel_labels(record: Record) -> list[dict[str, Any]]:
    labels = [
        # The tool's own word for text that nobody has typed yet.
        dict(transcription='TEMPORARY', points=np.rint(p).astype(int).tolist(), difficult=False)
        for p in record['polygons']
    ]
    for label, name in zip(labels, record.get('classes', ()), strict=False):
        label['key_cls'] = name
    return labels


def coco_file(records: Iterable[Record], classes: Sequence[str]) -> dict[str, Any]:
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for record in records:
        (width, height), polygons = record['size'], record['polygons']
        image = dict(id=len(images) + 1, file_name=record['image'], width=width, height=height)
        images.append(image | {key: record[key] for key in record.keys() & {'page'}})
        labels = record.get('labels', [0] * len(polygons))
        for polygon, score, label in zip(polygons, record['scores'], labels, strict=True):
            xs, ys = zip(*polygon, strict=True)
            sides = [round(max(values) - min(values), 2) for values in (xs, ys)]
            annotations.append(
                dict(
                    id=len(annotations) + 1,
                    image_id=image['id'],
                    category_id=label + 1,
                    segmentation=[[value for point in polygon for value in point]],
                    bbox=[min(xs), min(ys), *sides],
                    area=round(cv2.contourArea(np.array(polygon, np.float32)), 2),
                    iscrowd=0,
                    score=score,
                )
            )
    categories = [dict(id=index, name=name) for index, name in enumerate(classes, start=1)]
    return dict(info={}, images=images, annotations=annotations, categories=categories)


def hocr_page(record: Record, lines: Sequence[np.ndarray], unit: str) -> str:
    """hOCR 1.2 with the layout alone: its lines and words hold no text."""
    html = ElementTree.Element('html', xmlns='http://www.w3.org/1999/xhtml')
    head = ElementTree.SubElement(html, 'head')
    ElementTree.SubElement(head, 'title')
    ElementTree.SubElement(head, 'meta', charset='utf-8')
    capabilities = 'ocr_page ocr_line ocrx_word ocrp_poly ocrp_wconf'
    for name, content in (('ocr-system', 'dbnetpp_plugin'), ('ocr-capabilities', capabilities)):
        ElementTree.SubElement(head, 'meta', name=name, content=content)

    def add(parent: ElementTree.Element, kind: str, title: str) -> ElementTree.Element:
        tag = 'div' if kind == 'ocr_page' else 'span'
        return ElementTree.SubElement(parent, tag, {'class': kind, 'title': title})

    (width, height), polygons = record['size'], record['polygons']
    image = record['image'].replace('\\', '\\\\').replace('"', '\\"')
    title = f'image "{image}"; bbox 0 0 {width} {height}; ppageno {record.get("page", 1) - 1}'
    page = add(ElementTree.SubElement(html, 'body'), 'ocr_page', title)
    # hOCR measures angles anticlockwise.
    angle = f'; textangle {-round(record["angle"]) % 360}' if round(record['angle']) else ''
    # Without a line branch, each text is a line of its own.
    owners = record.get('line_indices', range(len(polygons)))
    for owner, members in groupby(range(len(polygons)), owners.__getitem__):
        line = add(page, 'ocr_line', _extent((lines or polygons)[owner]) + angle)
        for index in members if unit == 'word' else ():
            confidence = round(100 * record['scores'][index])
            add(line, 'ocrx_word', f'{_extent(polygons[index])}; x_wconf {confidence}')
    markup = ElementTree.tostring(html, 'unicode', short_empty_elements=False)
    return f'<!DOCTYPE html>\n{markup.replace("></meta>", "/>")}\n'


def _extent(polygon: Any) -> str:
    points = np.asarray(polygon)
    box = np.r_[np.floor(points.min(axis=0)), np.ceil(points.max(axis=0))]
    bbox, poly = (' '.join(map(str, v.astype(int).tolist())) for v in (box, points.round().ravel()))
    return f'bbox {bbox}; poly {poly}'
