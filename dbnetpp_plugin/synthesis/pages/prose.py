"""Blocks of running text."""

from dataclasses import replace

from ..chance import log_uniform, one_of
from ..figures import figure, fill_pattern
from ..fonts import faces_for, pick_face
from ..scripts import CJK
from . import graphics
from .canvas import Box
from .page import Page
from .themes import ink_on
from .typesetting import Style

_TERMS = ('x', 'y', 'n', 'f(x)', '9a', 'α', 'λ', 'β(t)', '^(x,y)', 'log', 'sin(θ)', '9/9', '#.#')


def write_rows(
    page: Page,
    text: str,
    style: Style,
    box: Box,
    align: float = 0,
    justify: bool = False,
    leading: float = 0,
) -> float:
    """Wrap `text` into `box`, and drop what does not fit."""
    rows, bottom = box.rows(style.size * (leading or page.leading)), box.top
    texts = style.wrap(text, box.width)
    following = next(texts, None)
    for row in rows:
        if following is None:
            break
        current, following = following, next(texts, None)
        x, baseline = row.left + align * row.width, row.centre[1] + 0.3 * style.size
        width = row.width if justify and following and style.face.style != 'mono' else 0
        page.write(current, style, x, baseline, align, justify=width)
        bottom = row.bottom
    return bottom


def paragraph(page: Page, box: Box) -> float:
    style = page.body
    if page.chance(0.12):
        style = page.style(page.rng.uniform(0.7, 1), face=page.pick_face('text'))
        box = box.inset(page.ems(0, 1.5), 0)
    sentences = page.count(2, 7) * (3 if page.language.script in CJK else 1)
    return write_rows(page, page.prose(sentences), style, box, justify=page.is_justified)


def heading(page: Page, box: Box) -> float:
    style = page.heading_style(log_uniform(page.rng, 1, 1.8))
    row, align = box.first(style.size * 1.7), one_of(page.rng, (0, 0, 0.5))
    if row.height < 1.5 * style.size:
        return box.top
    text = fill_pattern(page.rng, one_of(page.rng, ('', '', '', '9. ', '9.9 ', '9 ', '^. ')))
    if page.chance(0.15):
        fill = one_of(page.rng, (page.theme.accent, page.theme.panel))
        page.rectangle(row, fill)
        style, row = replace(style, colour=ink_on(fill)), row.inset(page.em / 2, 0)
    end = page.write_in(text + page.phrase(1, 5), style, row, align)
    if page.chance(0.2):
        left = row.left + row.right - end if align else row.left
        page.rule(left, end, row.centre[1] + 0.5 * style.size, style.colour)
    return row.bottom


def title(page: Page, box: Box) -> float:
    style = page.heading_style(log_uniform(page.rng, 1.4, 5 if page.chance(0.4) else 2.4))
    align, leading = one_of(page.rng, (0, 0.5)), page.min_leading + 0.12
    box = box.first(2.1 * leading * style.size)
    return write_rows(page, page.phrase(1, 7), style, box, align, leading=leading)


def bullet_list(page: Page, box: Box) -> float:
    marker = one_of(page.rng, ('', '', '{}.', '{})', '[{}]', '({})'))
    indent = page.body.width(page.body.prepare(marker.format(8))) + page.ems(0.6, 2)
    for number in range(1, page.count(3, 7)):
        if not (rows := box.rows(page.em * page.leading)):
            break
        items = box._replace(left=box.left + indent + page.em * (not marker))
        text = page.prose(page.count(1, 2))
        if marker:
            page.write(
                marker.format(number), page.body, box.left, rows[0].centre[1] + page.em * 0.3
            )
        else:
            graphics.bullet(page, box.left + page.em / 2, rows[0].centre[1])
        box = box.below(max(write_rows(page, text, page.body, items), rows[0].bottom))
    return box.top


def contents(page: Page, box: Box) -> float:
    """Names, dot leaders and numbers, as in a table of contents or a menu."""
    rows = box.rows(page.em * (page.leading + 0.2))[: page.count(3, 10)]
    kind = one_of(page.rng, ('count', 'amount'))
    for row in rows:
        number = page.body.prepare(figure(page.rng, kind))
        right = row.right - page.body.width(number) - page.em / 2
        end = page.write_in(page.phrase(1, 6), page.body, row._replace(right=right - 3 * page.em))
        y = row.centre[1] + 0.28 * page.em
        graphics.dashes(page, end + page.em / 2, right, y, '.', 0.4 * page.em)
        page.write_in(number, page.body, row, 1)
    return rows[-1].bottom if rows else box.top


def formula(page: Page, box: Box) -> float:
    rng, em, row = page.rng, page.em, box.first(3 * page.em)
    if row.height < 2.9 * em or row.width < 18 * em:
        return box.top
    style = page.style(face=pick_face(rng, faces_for(page.faces, 'greek', 'text') or page.faces))

    def terms(count: int) -> str:
        parts = [f'{one_of(rng, _TERMS)} {one_of(rng, "+−=×<")}' for _ in range(count)]
        return fill_pattern(rng, ' '.join(parts))

    y = row.centre[1]
    x = page.write(terms(page.count(1, 2)), style, row.left + row.width / 6, y + 0.3 * em) + em / 3
    if page.chance(0.5):
        ends = [page.write(terms(1)[:-2], style, x, y + rise * em) for rise in (-0.4, 1.1)]
        page.rule(x, max(ends), y)
    else:
        page.write(terms(1)[:-2], style, x, y + 0.3 * em)
    page.write_in(f'({page.count(1, 30)})', page.body, row, 1)
    return row.bottom


def caption(page: Page, box: Box) -> float:
    text = f'{page.phrase(1, 1)} {page.count(1, 12)}: {page.prose(1)}'
    box = box.first(3 * page.em * page.leading)
    return write_rows(page, text, page.style(0.85), box, one_of(page.rng, (0, 0.5)))


def illustration(page: Page, box: Box) -> float:
    frame = box.first(min(box.width * page.rng.uniform(0.3, 0.7), page.bounds.height / 4))
    graphics.picture(page, frame)
    return caption(page, box.below(frame.bottom + page.em / 2))


def vertical_text(page: Page, box: Box) -> float:
    """Columns of Chinese, Japanese or Korean, from right to left."""
    box = box.first(box.height if page.chance(0.3) else page.ems(10, 30))
    body = page.style(vertical=True, stretch=1, tracking=page.rng.uniform(0, 0.15))
    x, leading = box.right, page.leading + 0.15
    while x - box.left > 3 * page.em and box.height > 4 * page.em:
        style, text = body, page.prose(page.count(3, 12))
        if page.chance(0.15):
            style, text = replace(body, size=page.ems(1.3, 2.8)), page.phrase(2, 5)
        x -= 0.1 * page.em
        for column in style.wrap(text, box.height):
            if (x := x - leading * style.size) < box.left:
                break
            page.write(column, style, x + (leading / 2 - 0.38) * style.size, box.top, angle=90)
    return box.bottom
