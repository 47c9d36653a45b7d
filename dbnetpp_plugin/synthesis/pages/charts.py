"""Charts and diagrams: short labels among many lines."""

import numpy as np

from ..chance import one_of
from ..figures import fill_pattern
from .canvas import Box
from .page import Page
from .prose import write_rows
from .themes import accent_on
from .typesetting import Colour, Style


def chart(page: Page, box: Box) -> float:
    box = box.first(max(page.ems(12, 24), min(0.5 * box.width, page.bounds.height / 3)))
    if box.height < 11 * page.em or box.width < 14 * page.em:
        return box.top
    style = page.style(page.rng.uniform(0.8, 1))
    colours = [accent_on(page.rng, page.theme.paper) for _ in range(page.count(1, 4))]
    page.write_in(page.phrase(2, 5), page.style(1.1, page.chance(0.5)), box.first(2 * page.em), 0.5)
    area = box.below(box.top + 2.5 * page.em)
    if box.width > 26 * page.em and page.chance(0.6):
        area, legend = area.columns([box.width - 9 * page.em, 9 * page.em], page.em)
        for colour, row in zip(colours, legend.rows(1.7 * page.em), strict=False):
            page.rectangle(row._replace(right=row.left + page.em).inset(0, 0.5 * page.em), colour)
            page.write_in(page.phrase(1, 2), style, row._replace(left=row.left + 1.5 * page.em))
    (_pie if page.chance(0.12) else _plot)(page, area, style, colours)
    return box.bottom


def _pie(page: Page, box: Box, style: Style, colours: list[Colour]) -> None:
    radius, (x, y) = min(box.width / 2 - 3.5 * page.em, box.height / 2 - 2 * page.em), box.centre
    shares = page.rng.uniform(1, 3, page.count(3, 5))
    start = 0.0
    for index, share in enumerate(shares / shares.sum()):
        disc, end = (x - radius, y - radius, x + radius, y + radius), start + 360 * share
        page.draw.pieslice(disc, start, end, colours[index % len(colours)], page.theme.paper, 2)
        way = np.exp(1j * np.radians(start + end) / 2)
        spot = complex(x, y + 0.3 * page.em) + (radius + page.em) * way
        page.write(f'{share:.0%}', style, spot.real, spot.imag, (1 - way.real) / 2)
        start = end


def _plot(page: Page, box: Box, style: Style, colours: list[Colour]) -> None:
    rng, em, ink = page.rng, page.em, page.theme.ink
    slant = one_of(rng, (0, 0, 0, 0, -45, -90)) if box.height > 14 * em else 0
    axes = Box(
        box.left + 5 * em, box.top, box.right - em, box.bottom - (6.5 if slant else 3.5) * em
    )
    name = style.fit(page.phrase(1, 3), axes.height)
    page.write(name, style, box.left + em, axes.centre[1], 0.5, angle=-90)
    page.write_in(page.phrase(1, 3), style, box.below(box.bottom - 1.5 * em), 0.5)
    step, has_grid = one_of(rng, (1, 1, 1, 2, 5, 10, 50, 0.1, 0.25)), page.chance(0.5)
    ticks = max(2, min(page.count(4, 10), int(axes.height / (1.6 * em))))
    for index, y in enumerate(np.linspace(axes.bottom, axes.top, ticks).tolist()):
        if has_grid:
            page.rule(axes.left, axes.right, y, page.theme.faint)
        page.rule(axes.left - 0.3 * em, axes.left, y)
        page.write(f'{index * step:g}', style, axes.left - 0.6 * em, y + 0.33 * style.size, 1)
    slots = axes.columns([1] * max(2, min(14, int(axes.width / page.ems(3.8, 7)))))
    _series(page, slots, style, colours)
    pattern = one_of(rng, ('{}', '{}', 'Q{}', '20{:02}', '`', '^', '{}0'))
    for index, slot in enumerate(slots, 1):
        x = slot.centre[0]
        page.draw.line((x, axes.bottom, x, axes.bottom + 0.3 * em), ink, page.stroke)
        page.end_line()
        if slant:
            name = style.fit(page.phrase(1, 1), 4.3 * em)
            page.write(name, style, x + 0.3 * em, axes.bottom + 0.8 * em, 1, angle=slant)
        else:
            name = style.fit(fill_pattern(rng, pattern.format(index)), slot.width - em)
            page.write(name, style, x, axes.bottom + 1.4 * em, 0.5)
    page.draw.line((*axes[:2], axes.left, axes.bottom, *axes[2:]), ink, page.stroke)
    if page.chance(0.4):
        page.rectangle(axes, None, ink, page.stroke)


def _series(page: Page, slots: list[Box], style: Style, colours: list[Colour]) -> None:
    rng, kind = page.rng, one_of(page.rng, ('bars', 'bars', 'lines', 'points'))
    left, top, right, bottom = slots[0].left, slots[0].top, slots[-1].right, slots[0].bottom
    if kind == 'bars':
        has_values = len(colours) == 1 and page.chance(0.7)
        for slot in slots:
            bars = slot.inset(0.15 * slot.width, 0).columns([1] * len(colours))
            for bar, colour in zip(bars, colours, strict=True):
                y = bottom - rng.uniform(0.1, 1) * (slot.height - 1.5 * page.em)
                page.rectangle(bar.below(y), colour)
                if has_values:
                    page.write(str(page.count(1, 40)), style, bar.centre[0], y - page.em / 3, 0.5)
        return
    for colour in colours:
        walk = rng.normal(0, 1, page.count(6, 50)).cumsum()
        ys = top + (bottom - top) * (0.05 + 0.9 * (walk - walk.min()) / np.ptp(walk))
        points = np.c_[np.linspace(left + 4, right - 4, len(ys)), ys]
        if kind == 'lines':
            page.draw.line(points.ravel().tolist(), colour, page.stroke + 1)
        for point in points.tolist() if kind == 'points' or len(ys) < 15 else ():
            page.draw.circle(point, max(1.5, 0.2 * page.em), colour)


def diagram(page: Page, box: Box) -> float:
    """A row of boxes with arrows between them."""
    row, em = box.first(page.ems(3.5, 5.5)), page.em
    if row.height < 3.4 * em:
        return box.top
    nodes = row.columns([1] * max(1, int(row.width / page.ems(10, 16))), 2.5 * em)
    for node in nodes:
        page.rectangle(node, page.theme.panel, page.theme.accent, page.stroke, page.ems(0, 1.2))
        write_rows(page, page.phrase(1, 4), page.body, node.inset(em / 2, em / 2), 0.5)
        if node is not nodes[-1]:
            y, tip = node.centre[1], node.right + 2.1 * em
            page.rule(node.right, tip, y)
            page.draw.regular_polygon((tip, y, 0.4 * em), 3, 270, page.theme.ink)
    return row.bottom
