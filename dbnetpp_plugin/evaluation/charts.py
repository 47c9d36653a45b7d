"""Line and bar charts as inline SVG. The style sheet colours the classes `model0` and `model1`."""

import math
from collections.abc import Callable, Sequence
from string.templatelib import Template
from typing import NamedTuple

type Point = tuple[float, float]

# A line chart's size and its plot's edges.
_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 340, 270, 46, 328, 10, 230
_MIDDLE_X, _MIDDLE_Y = (_LEFT + _RIGHT) // 2, (_TOP + _BOTTOM) // 2
# A bar chart's width, where its bars start, the longest bar, and a bar's thickness.
_BARS_WIDTH, _BARS_LEFT, _BAR_LENGTH, _BAR = 520, 190, 280, 14


class Curve(NamedTuple):
    """Both coordinates are from 0 to 1."""

    points: Sequence[Point]
    marked: Point


class BarGroup(NamedTuple):
    """One value per model."""

    title: str
    detail: str
    values: Sequence[float]


def line_chart(curves: Sequence[Curve], x_title: str, y_title: str) -> Template:
    xs, ys = zip(*(point for curve in curves for point in curve.points), strict=True)
    x_ticks, x_at = _axis(xs, _LEFT, _RIGHT)
    y_ticks, y_at = _axis(ys, _BOTTOM, _TOP)
    parts = [
        t'<path class="grid" d="M{x_at(x)} {_TOP}V{_BOTTOM}"/>'
        t'<text class="middle faint" x="{x_at(x)}" y="{_BOTTOM + 16}">{x:g}</text>'
        for x in x_ticks
    ]
    parts += [
        t'<path class="grid" d="M{_LEFT} {y_at(y)}H{_RIGHT}"/>'
        t'<text class="end faint" x="{_LEFT - 6}" y="{y_at(y) + 4:g}">{y:g}</text>'
        for y in y_ticks
    ]
    for model, (points, (x, y)) in enumerate(curves):
        path = ' '.join(f'{x_at(point[0])},{y_at(point[1])}' for point in points)
        parts.append(
            t'<g class="model{model}"><polyline points="{path}"/>'
            t'<circle cx="{x_at(x)}" cy="{y_at(y)}" r="4.5">'
            t'<title>{x_title} {x:.3f}, {y_title} {y:.3f}</title></circle></g>'
        )
    return (
        t'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{y_title} by {x_title}">'
        t'{parts}<text class="middle" x="{_MIDDLE_X}" y="{_HEIGHT - 5}">{x_title}</text>'
        t'<text class="middle" transform="translate(12 {_MIDDLE_Y}) rotate(-90)">'
        t'{y_title}</text></svg>'
    )


def bar_chart(groups: Sequence[BarGroup], format_spec: str) -> Template:
    full = max(1, *(value for group in groups for value in group.values))
    parts, row = [], 2 * _BAR + 14
    for index, (title, detail, values) in enumerate(groups):
        middle = index * row + row // 2
        parts.append(
            t'<text y="{middle - 2}">{title}</text>'
            t'<text class="faint" y="{middle + 12}">{detail}</text>'
        )
        for model, value in enumerate(values):
            top, length = middle + _BAR * (model - len(values) / 2), _BAR_LENGTH * value / full
            parts.append(
                t'<rect class="model{model}" x="{_BARS_LEFT}" y="{top:g}" '
                t'width="{max(length, 1):.1f}" height="{_BAR - 2}" rx="2"/>'
                t'<text x="{_BARS_LEFT + length + 6:.1f}" y="{top + 10:g}">'
                t'{value:{format_spec}}</text>'
            )
    return t'<svg viewBox="0 0 {_BARS_WIDTH} {len(groups) * row}">{parts}</svg>'


def _axis(
    values: Sequence[float], start: int, end: int
) -> tuple[list[float], Callable[[float], float]]:
    """Its ticks, from the tenth below the least value up to 1, and the place of a value."""
    low = min(math.floor(10 * min(values)), 8)
    step = 1 if low > 1 else 2
    low -= low % step
    ticks = [tenth / 10 for tenth in range(low, 11, step)]
    return ticks, lambda value: round(start + (end - start) * (10 * value - low) / (10 - low), 1)
