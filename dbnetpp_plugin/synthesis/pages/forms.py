"""The blocks of forms and letters, and what people add to them."""

from dataclasses import replace

import numpy as np

from ..chance import one_of
from ..figures import figure, fill_pattern
from . import graphics
from .canvas import Box
from .page import Page
from .prose import write_rows
from .typesetting import Style

_FIELDS = (
    'To|From|Date|Name|Subject|cc|Re|Fax No.|Phone|Address|City|State|Zip|Title|Company|Total|'
    'Account #|Approved by|No. of pages|Ref.|Dept.|Amount|Signature|Code|P.O. Box|Attn'
)


def _field_name(page: Page) -> str:
    if page.language.script == 'latin' and page.chance(0.4):
        return one_of(page.rng, _FIELDS.split('|'))
    return page.phrase(1, 3)


def _label_style(page: Page) -> Style:
    case = one_of(page.rng, ('', 'title', 'upper', 'upper'))
    return page.style(page.rng.uniform(0.8, 1.05), page.chance(0.4), case=case)


def _entry_style(page: Page) -> Style:
    return one_of(page.rng, (page.typewriter, page.typewriter, page.handwriting, page.style))()


def _enter(page: Page, style: Style, left: float, right: float, baseline: float) -> None:
    text = style.fit(page.value(), right - left)
    is_apart = left - page.line_end > 1.3 * style.size
    angle = page.rng.normal(0, 1.2) if style.face.style == 'hand' and is_apart else 0
    page.write(text, style, left, baseline, angle=angle)


def fields(page: Page, box: Box) -> float:
    """Rows of a name, then a blank that may be filled in."""
    rng, em = page.rng, page.em
    label, entry = _label_style(page), _entry_style(page)
    pitch = max(em, entry.size) * (page.min_leading + rng.uniform(0.1, 1.2))
    rows, blank = (
        box.rows(pitch)[: page.count(1, 7)],
        one_of(rng, ('_', '_', '_', '.', '-', '', '')),
    )
    colon, tab = one_of(rng, (':', ':', ':', '', ' :')), page.ems(6, 14) * page.chance(0.4)
    shares = rng.uniform(1, 2, page.count(1, max(1, min(3, int(box.width / (18 * em))))))
    for row in rows:
        baseline = row.bottom - 0.35 * em
        for cell in row.columns(shares, 1.5 * em):
            name = label.fit(_field_name(page), 0.55 * cell.width)
            end = page.write(name and name + colon, label, cell.left, baseline)
            x = max(end + em / 2, cell.left + tab)
            if blank:
                graphics.dashes(page, x, cell.right, baseline + 0.15 * em, blank, 0.45 * em)
            if page.chance(0.8):
                x += page.ems(0, 3) * (not tab)
                _enter(page, entry, x, cell.right, baseline + em * rng.normal(-0.05, 0.08))
    return rows[-1].bottom if rows else box.top


def boxed_fields(page: Page, box: Box) -> float:
    """A grid of boxes, each with a small name above its entry."""
    label, entry = replace(_label_style(page), size=page.style(0.8).size), _entry_style(page)
    name_height = label.size * (page.min_leading + 0.4)
    rows = box.rows(name_height + entry.size * page.rng.uniform(1.4, 2.2))[: page.count(1, 5)]
    for row in rows:
        cells = page.count(1, max(1, min(5, int(box.width / (11 * page.em)))))
        for cell in row.columns(page.rng.uniform(1, 2.5, cells)):
            page.rectangle(cell, None, page.theme.ink, page.stroke)
            cell = cell.inset(0.35 * page.em, 0)
            page.end_line()
            page.write_in(_field_name(page), label, cell.first(name_height))
            if page.chance(0.8):
                baseline = cell.bottom - entry.size * page.rng.uniform(0.3, 0.5)
                _enter(page, entry, cell.left + page.ems(0, 2), cell.right, baseline)
    return rows[-1].bottom if rows else box.top


def choices(page: Page, box: Box) -> float:
    label, is_round = _label_style(page), page.chance(0.15)
    rows = box.rows(page.em * (page.min_leading + page.rng.uniform(0.3, 1)))[: page.count(1, 4)]
    shares = [1] * max(1, int(box.width / page.ems(8, 20)))
    for row in rows:
        for cell in row.columns(shares, page.em):
            graphics.tick_box(page, cell.left, row.centre[1] + 0.34 * page.em, is_round)
            page.write_in(page.phrase(1, 3), label, cell._replace(left=cell.left + 1.5 * page.em))
    return rows[-1].bottom if rows else box.top


def remarks(page: Page, box: Box) -> float:
    """A few typed or handwritten lines, often on rules."""
    style = _entry_style(page)
    leading = page.min_leading + page.rng.uniform(0.3 * (style.face.style == 'hand'), 0.8)
    box = box.first(style.size * leading * page.count(2, 7) + 1)
    end = write_rows(page, page.prose(page.count(1, 5)), style, box, leading=leading)
    if page.chance(0.35):
        for row in box.rows(style.size * leading):
            page.rule(row.left, row.right, row.centre[1] + 0.45 * style.size)
            end = row.bottom
    return end


def address(page: Page, box: Box, align: float = 0) -> float:
    rows = box.rows(page.em * page.leading)[: page.count(2, 5)]
    for row in rows:
        kind = one_of(page.rng, ('count', 'phone', 'email', 'url', 'date', 'code'))
        name = page.phrase(1, 3).title()
        text = one_of(page.rng, (name, f'{name} {figure(page.rng, kind)}', figure(page.rng, kind)))
        page.write_in(text, page.body, row, align)
    return rows[-1].bottom if rows else box.top


def letterhead(page: Page, box: Box) -> float:
    head = box.first(page.ems(4, 7))
    emblem, name, contact = head.columns([1, 4, 3], 1.5 * page.em)
    if page.chance(0.6):
        graphics.logo(page, emblem)
    style = page.heading_style(page.rng.uniform(1.3, 2.6))
    page.write_in(page.phrase(1, 4), style, name, one_of(page.rng, (0, 0.5)))
    if page.chance(0.6):
        address(page, contact, 1)
    if page.chance(0.5):
        page.rule(head.left, head.right, head.bottom + page.em / 3)
    return head.bottom + page.em


def signatures(page: Page, box: Box) -> float:
    row = box.first(5 * page.em)
    if row.height < 4.9 * page.em:
        return box.top
    for cell in row.columns([1, 1, 1], 3 * page.em)[:: page.count(1, 3)]:
        above = cell.first(3 * page.em)
        if page.chance(0.7):
            graphics.signature(page, above.inset(0.15 * cell.width, page.em / 3))
        page.rule(cell.left, cell.right, above.bottom)
        page.write_in(_field_name(page), page.body, cell.below(above.bottom))
    return row.bottom


def _free_spot(page: Page, width: float, height: float) -> Box | None:
    for _ in range(25):
        left, top = page.rng.random(2) * (np.array(page.bounds[2:]) - (width, height))
        box = Box(left, top, left + width, top + height)
        if min(left, top) > 0 and page.is_free(box):
            return box
    return None


def stamp(page: Page) -> None:
    """A rubber stamp or a handwritten note, at an angle, where it covers no other text."""
    rng, is_note = page.rng, page.chance(0.45)
    style = page.handwriting() if is_note else page.heading_style(rng.uniform(1, 2), page.pen())
    texts = [page.phrase(1, 2), figure(rng, 'date'), page.value()][: page.count(1, 3)]
    texts = [style.fit(text, 12 * style.size) for text in texts]
    pitch, angle = style.size * (page.min_leading + 0.3), rng.normal(0, 12)
    half = complex(max(map(style.width, texts)) + style.size, pitch * (len(texts) + 0.3)) / 2
    turn = np.exp(1j * np.radians(angle))
    corners = np.array([half, -half.conjugate(), -half, half.conjugate(), half]) * turn
    if spot := _free_spot(page, np.ptp(corners.real), np.ptp(corners.imag)):
        centre = complex(*spot.centre)
        for index, text in enumerate(texts):
            at = centre + 1j * turn * (pitch * (index - (len(texts) - 1) / 2) + 0.35 * style.size)
            page.write(text, style, at.real, at.imag, 0.5, angle=angle)
        if not is_note and page.chance(0.7):
            frame = [(corner.real, corner.imag) for corner in corners + centre]
            page.draw.line(frame, style.colour, page.stroke + 1)


def serial_number(page: Page) -> None:
    """An archive's number, which usually runs down the margin."""
    style = page.style(page.rng.uniform(1.2, 1.9), True, face=page.pick_face('text', 'mono'))
    text = style.prepare(fill_pattern(page.rng, one_of(page.rng, ('9#######', '9#### ####'))))
    angle = one_of(page.rng, (90, 90, 90, -90, 0))
    length, height = style.width(text) + 3 * style.size, 1.3 * style.size
    if spot := _free_spot(page, *((height, length) if angle else (length, height))):
        at = complex(*spot.centre) + 0.35j * style.size * np.exp(1j * np.radians(angle))
        page.write(text, style, at.real, at.imag, 0.5, angle=angle)


def punch_holes(page: Page) -> None:
    radius = page.zoom * page.rng.uniform(6, 12)
    for share in (0.15, 0.5, 0.85):
        x, y = 2 * radius, share * page.bounds.height
        if page.is_free(Box(x - radius, y - radius, x + radius, y + radius)):
            page.draw.circle((x, y), radius, page.theme.ink)
