"""Receipts from thermal and dot-matrix printers."""

from collections.abc import Sequence
from dataclasses import replace

from ..chance import one_of
from ..figures import figure, figure_pattern, fill_pattern
from ..scripts import UNSHAPED
from . import forms, graphics
from .canvas import Box
from .page import Block, Page
from .prose import write_rows
from .themes import mix
from .typesetting import Style

_Cell = tuple[str, float, float]  # a text, its share of the row's width and its alignment

_TOTALS = 'Subtotal|Total|Tax|Cash|Change|Discount|Rounding|Total (incl. VAT)|Tax @ 9%|Visa|Due|Tip'
_DETAILS = 'Date|Time|Cashier|Table|Invoice No|Tel|Fax|Order|Reg|Tax ID|Terminal|Card|Ref|Guests'


def receipt(page: Page) -> None:
    rng = page.rng
    is_mono = page.chance(0.7)
    page.body = replace(
        page.body,
        face=page.pick_face('mono' if is_mono else 'text'),
        colour=mix(page.theme.ink, page.theme.paper, 0.45 * rng.random() ** 2),
        case=one_of(rng, ('upper', 'upper', 'title', '')),
        stretch=rng.uniform(0.62, 1.05) if is_mono else rng.uniform(0.8, 1.05),
    )
    if page.language.script == 'latin' and page.em > 15 * page.zoom and page.chance(0.25):
        page.body = replace(page.body, dots=page.count(11, 16))
    page.leading = page.min_leading + 0.5 * rng.random() ** 1.5
    if page.language.script == 'latin' and page.chance(0.3):
        # Many printers have tall letters that leave hardly a gap between the rows.
        page.leading = rng.uniform(0.8 if page.body.case == 'upper' else 0.88, 1)
        page.body = replace(page.body, stretch=page.body.stretch * rng.uniform(0.75, 1))
    margin = max(
        page.bounds.width * rng.uniform(0.02, 0.09), (page.bounds.width - 30 * page.em) / 2
    )
    box = page.bounds.inset(margin, page.ems(0.5, 2))
    for block in (_shop, _separator, _details, _separator, _items, _separator, _totals):
        box = box.below(block(page, box) + page.ems(0, 0.4))
    blocks: dict[Block, float] = {
        _details: 2,
        _items: 2,
        _totals: 2,
        _separator: 3,
        _notice: 3,
        _barcode: 1,
    }
    page.flow(box, blocks, 0.4)
    if page.chance(0.3):
        forms.stamp(page)


def _rows(page: Page, box: Box, count: int, style: Style | None = None) -> list[Box]:
    return box.rows((style or page.body).size * page.leading)[:count]


def _emphasis(page: Page) -> Style:
    """Printers double a font's height, its width or both."""
    tall, wide = one_of(page.rng, ((1.8, 1), (1, 1.8), (1.6, 1.6), (1.2, 1.2), (1, 1)))
    body = page.body
    face = body.face if body.face.style == 'mono' else page.bold.face
    stretch = body.stretch * wide / tall
    return replace(body, face=face, size=body.size * tall, stretch=stretch, gain=2)


def _name(page: Page, names: str) -> str:
    if page.language.script == 'latin' and page.chance(0.7):
        return fill_pattern(page.rng, one_of(page.rng, names.split('|')))
    return page.phrase(1, 2)


def _value(page: Page) -> str:
    kind = one_of(page.rng, ('date', 'time', 'code', 'code', 'count', 'phone', None))
    return figure(page.rng, kind) if kind else page.phrase(1, 2)


def _columns(page: Page, row: Box, cells: Sequence[_Cell], style: Style) -> None:
    boxes = row.columns([share for _, share, _ in cells], style.space)
    for (text, _, align), box in zip(cells, boxes, strict=True):
        page.write_in(text, style, box, align)


def _shop(page: Page, box: Box) -> float:
    if page.chance(0.25):
        graphics.logo(page, emblem := box.first(page.ems(2, 4)))
        box = box.below(emblem.bottom)
    style = _emphasis(page)
    if page.chance(0.35):
        style = page.heading_style(page.rng.uniform(1.3, 2.8), page.body.colour)
    name = box.first(2.1 * style.size * page.leading)
    box = box.below(write_rows(page, page.phrase(1, 4), style, name, 0.5) + page.ems(0.1, 0.6))
    return forms.address(page, box, 0.5)


def _separator(page: Page, box: Box) -> float:
    row = box.first(page.ems(0.6, 1.2))
    if kind := one_of(page.rng, ('-', '-', '-', '=', '*', '_', '.', '', '')):
        pitch = 0.6 * page.em * page.body.stretch
        graphics.dashes(page, row.left, row.right, row.centre[1], kind, pitch)
    return row.bottom


def _details(page: Page, box: Box) -> float:
    rows, form = _rows(page, box, page.count(2, 5)), page.count(0, 2)
    colon = one_of(page.rng, (': ', ' : ', ':', ' #', ' '))
    for row in rows:
        pairs = [(_name(page, _DETAILS), _value(page)) for _ in range(2)]
        cells = [
            [(colon.join(pairs[0]), 1, 0)],
            [(colon.join(pairs[0]), 3, 0), (_value(page), 2, 1)],
            [(pairs[1][0], 1, 0), (f': {pairs[1][1]}', 2, 0)],
        ]
        _columns(page, row, cells[form], page.body)
    return rows[-1].bottom if rows else box.top


def _items(page: Page, box: Box) -> float:
    rng, rows = page.rng, _rows(page, box, page.count(3, 14))
    price = one_of(rng, ('9.##', '9.#0', '$9.##', '9,##', figure_pattern(rng, 'amount')))
    flag, form = one_of(rng, ('', '', '', ' ^', ' SR', '^', ' *')), page.count(0, 3)
    times = one_of(rng, ('9', '9', '1', '9x', '9 x', '9 @', '9.00'))
    for index, row in enumerate(rows):
        amounts = [price.replace('9', one_of(rng, ('9', '9#')), 1) for _ in range(2)]
        unit, total, count, code = (
            fill_pattern(rng, pattern)
            for pattern in (amounts[0], amounts[1] + flag, times, '#' * 8)
        )
        name = page.phrase(1, 4)
        variants: list[list[_Cell]] = [
            [(name, 7, 0), (total, 3, 1)],
            [(count, 1.3, 0), (name, 7, 0), (total, 3, 1)],
            [(name, 5, 0), (count, 1.5, 1), (unit, 2.5, 1), (total, 3, 1)],
            [(code, 3.5, 0), (count, 1.5, 1), (unit, 3, 1), (total, 3, 1)],
            [(name, 1, 0)],  # above each row of codes
        ]
        _columns(page, row, variants[form + (form == 3 and index % 2 == 0)], page.body)
    return rows[-1].bottom if rows else box.top


def _totals(page: Page, box: Box) -> float:
    rng = page.rng
    align, colon = one_of(rng, (0, 0, 1)), one_of(rng, ('', '', ':', ' :'))
    currency = one_of(rng, ('', '', '', '$', '$ ', 'RM ', '€'))
    for _ in range(page.count(2, 6)):
        is_stressed = page.chance(0.2) and page.language.script in UNSHAPED
        style = _emphasis(page) if is_stressed else page.body
        for row in _rows(page, box, 1, style):
            amount = currency + fill_pattern(rng, one_of(rng, ('#.##', '9#.#0', '9##.00', '0.00')))
            _columns(page, row, [(_name(page, _TOTALS) + colon, 3, align), (amount, 2, 1)], style)
            box = box.below(row.bottom)
    return box.top


def _notice(page: Page, box: Box) -> float:
    text = page.phrase(2, 5) if page.chance(0.5) else page.prose(1)
    style = _emphasis(page) if page.chance(0.15) else page.body
    return write_rows(page, text, style, box.first(5 * page.em), one_of(page.rng, (0.5, 0.5, 0)))


def _barcode(page: Page, box: Box) -> float:
    is_square = page.chance(0.3)
    code = box.first(page.ems(3, 5) if is_square else page.ems(1.2, 3))
    width = code.height if is_square else box.width * page.rng.uniform(0.5, 0.9)
    graphics.barcode(page, code.inset((box.width - width) / 2, 0))
    below = box.below(code.bottom + 0.1 * page.em)
    return write_rows(page, figure(page.rng, 'code'), page.body, below, 0.5)
