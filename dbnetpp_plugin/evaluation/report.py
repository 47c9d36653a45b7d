"""The report of `dbnetpp eval`: one HTML file that loads nothing and has no script."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from string.templatelib import Template

import numpy as np

from ..files import atomic_write
from .charts import BarGroup, Curve, bar_chart, line_chart
from .errors import KINDS
from .gallery import worst_images
from .markup import render
from .results import Result
from .style import STYLE
from .summary import Summary

# Every report starts like this, and no other file is replaced.
_START = b'<!DOCTYPE html>\n<html lang="en"><meta name="generator" content="dbnetpp eval">\n'
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_HEIGHTS = (8, 16, 32, 64, 128)


def require_replaceable(path: Path) -> None:
    if path.is_file():
        with path.open('rb') as file:
            if file.read(len(_START)) == _START:
                return
    if path.exists(follow_symlinks=False):
        raise FileExistsError(f'{path} exists and is not a report; choose another --report')


def write_report(path: Path, summary: Summary, worst: int) -> None:
    """`worst` is the number of images to draw."""
    page = render(_page(summary, worst))
    require_replaceable(path)
    with atomic_write(path) as (part,):
        part.write_bytes(_START + page.encode())


def _page(summary: Summary, worst: int) -> Template:
    name, results = summary.labels.name, summary.results
    notes = [t'<p class="note">{note}</p>' for note in summary.notes]
    page = t"""<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Text detection on {name}</title><style>{STYLE}</style>
<h1>Text detection on {name}</h1><p>{summary.scope}</p>
<div class="card scores">{_table(summary)}{notes}</div>
<div class="cards">{_precision_recall(results)}{_by_threshold(results)}{_by_iou(results)}</div>
<div class="cards wide">{_by_height(results)}{_by_kind(results)}</div>
"""
    if cards := worst_images(summary.labels.images, results, worst):
        page += t"""<h2>The images with the most errors</h2>
<p>A miss is a label without a match, and a false alarm is a detection without one. The list
gives the reasons. Click a picture to enlarge it.</p>
<div class="cards wide">{cards}</div>
"""
    return page


def _table(summary: Summary) -> Template:
    bodies = []
    for model, result in enumerate(summary.results):
        rows = [
            t'<tr><td class="model{model}">{name}</td>{[t"<td>{cell}</td>" for cell in cells]}</tr>'
            for name, *cells in summary.rows_of(result)
        ]
        bodies.append(t'<tbody>{rows}</tbody>')
    header = [t'<th>{title}</th>' for title in summary.header]
    return t'<table><thead><tr>{header}</tr></thead>{bodies}</table>'


def _card(title: str, caption: str, chart: Template) -> Template:
    return t'<figure class="card"><h3>{title}</h3><p>{caption}</p>{chart}</figure>'


def _precision_recall(results: Sequence[Result]) -> Template:
    curves = []
    for result in results:
        points = {t: (each['recall'], each['precision']) for t, each in result.by_threshold.items()}
        curves.append(Curve([*points.values()], points[result.threshold]))
    chart = line_chart(curves, 'Recall', 'Precision')
    return _card('Precision and recall', 'A dot marks the threshold of the table.', chart)


def _by_threshold(results: Sequence[Result]) -> Template:
    curves, peaks = [], []
    for result in results:
        points = [(t, figures['hmean']) for t, figures in result.by_threshold.items()]
        curves.append(Curve(points, (result.threshold, result.figures['hmean'])))
        threshold, hmean = max(points, key=lambda point: point[1])
        peaks.append(f'{hmean:.3f} at {threshold:g}')
    chart = line_chart(curves, 'Score threshold', 'F')
    return _card('F by score threshold', f'Best here: {"; ".join(peaks)}.', chart)


def _by_iou(results: Sequence[Result]) -> Template:
    curves = [Curve([*result.by_iou.items()], (0.5, result.by_iou[0.5])) for result in results]
    chart = line_chart(curves, 'IoU that a match needs', 'F')
    return _card('F by IoU', 'The later it falls, the better the outlines fit.', chart)


def _by_height(results: Sequence[Result]) -> Template:
    middle = [f'{low} to {high} px' for low, high in pairwise(_HEIGHTS)]
    titles = [f'Under {_HEIGHTS[0]} px', *middle, f'{_HEIGHTS[-1]} px or more']
    bins = np.digitize(np.concatenate([each.heights for each in results[0].outcomes]), _HEIGHTS)
    recalled = np.array([np.concatenate([each.recalled for each in r.outcomes]) for r in results])
    groups = [
        BarGroup(titles[index], f'labels: {count:,}', recalled[:, bins == index].mean(1).tolist())
        for index, count in enumerate(np.bincount(bins).tolist())
        if count
    ]
    chart = bar_chart(groups, '.2f')
    return _card('Recall by text height', "In the image's own pixels, before any resizing.", chart)


def _by_kind(results: Sequence[Result]) -> Template:
    groups = [
        BarGroup(kind.capitalize(), meaning, [result.count(kind) for result in results])
        for kind, meaning in KINDS.items()
        if kind != 'wrong class' or any(result.by_class for result in results)
    ]
    return _card('Errors by kind', 'At the threshold of the table.', bar_chart(groups, ','))
