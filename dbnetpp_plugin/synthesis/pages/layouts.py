"""Whole pages, put together from blocks."""

from ..chance import one_of
from ..figures import figure
from . import forms, prose, widgets
from .canvas import Box
from .charts import chart, diagram
from .code import listing
from .page import Block, Page
from .tables import table

_ARTICLE: dict[Block, float] = {
    prose.paragraph: 12,
    prose.heading: 3,
    prose.bullet_list: 1.5,
    prose.illustration: 1,
    prose.formula: 1,
    prose.contents: 0.4,
    table: 0.8,
    chart: 0.6,
    listing: 0.3,
}
_FORM: dict[Block, float] = {
    forms.fields: 8,
    forms.boxed_fields: 2,
    forms.choices: 2,
    forms.remarks: 2.5,
    forms.signatures: 0.8,
    prose.heading: 2.5,
    prose.paragraph: 1,
    prose.bullet_list: 0.5,
    table: 1.5,
}
_WEB: dict[Block, float] = {
    widgets.toolbar: 2,
    widgets.item_list: 3,
    widgets.cards: 2,
    widgets.inputs: 1.5,
    widgets.banner: 1,
    prose.heading: 2,
    prose.paragraph: 3,
    prose.bullet_list: 0.7,
    table: 1,
    chart: 0.6,
    listing: 0.5,
}


def _type_area(page: Page) -> Box:
    """Inside the margins, and between a running head and a page number if there are any."""
    width, height = page.bounds[2:]
    box = page.bounds.inset(
        width * page.rng.uniform(0.02, 0.1), height * page.rng.uniform(0.01, 0.05)
    )
    if page.chance(0.5):
        style, head = page.style(0.85), box.first(1.6 * page.em)
        texts = (figure(page.rng, 'date'), page.phrase(1, 4), page.value())
        for text, cell, align in zip(
            texts, head.columns([1, 2, 1], page.em), (0, 0.5, 1), strict=True
        ):
            page.write_in(text, style, cell, align)
        foot = box.below(box.bottom - 1.6 * page.em)
        page.write_in(figure(page.rng, 'count'), style, foot, one_of(page.rng, (0, 0.5, 1)))
        box = box.inset(0, 2.2 * page.em)
    return box


def _columns(page: Page, box: Box, narrowest: float) -> list[Box]:
    most = max(1, min(4, int(box.width / (narrowest * page.em))))
    return box.columns([1] * page.count(1, most), page.ems(1.4, 3))


def _annotate(page: Page) -> None:
    marks = ((forms.serial_number, 0.6), (forms.stamp, 0.5), (forms.stamp, 0.3))
    for mark, chance in (*marks, (forms.punch_holes, 0.15)):
        if page.chance(chance):
            page.end_line()
            mark(page)


def article(page: Page) -> None:
    box = _type_area(page)
    if page.chance(0.6):
        box = box.below(prose.title(page, box) + page.ems(0.4, 1.5))
    columns = _columns(page, box, 15)
    has_rules = page.chance(0.15)
    for column, following in zip(columns, [*columns[1:], None], strict=True):
        page.flow(column, _ARTICLE, one_of(page.rng, (0.2, 0.7)))
        if following and has_rules:
            x = (column.right + following.left) / 2
            page.draw.line((x, box.top, x, box.bottom), page.theme.ink, page.stroke)


def letter(page: Page) -> None:
    box = _type_area(page)
    box = box.below(forms.letterhead(page, box))
    if page.chance(0.6):
        page.body = page.handwriting() if page.chance(0.25) else page.typewriter()
        page.em = page.body.size
        page.leading += 0.3 * (page.body.face.style == 'hand')
    box = box.below(one_of(page.rng, (forms.fields, forms.address))(page, box) + page.em)
    page.flow(
        box, {prose.paragraph: 6, prose.bullet_list: 1, forms.signatures: 1, forms.address: 1}, 1.2
    )
    _annotate(page)


def form(page: Page) -> None:
    box = _type_area(page)
    box = box.below(one_of(page.rng, (forms.letterhead, prose.title))(page, box) + page.em)
    if page.chance(0.2):
        page.rectangle(box.inset(-page.em / 2, -page.em / 3), None, page.theme.ink, page.stroke + 1)
    for column in _columns(page, box, 32):
        page.flow(column, _FORM, page.rng.uniform(0.6, 1.8))
    _annotate(page)


def invoice(page: Page) -> None:
    box = _type_area(page)
    box = box.below(forms.letterhead(page, box))
    left, right = box.first(9 * page.em).columns([1, 1], 3 * page.em)
    box = box.below(max(forms.address(page, left), forms.fields(page, right)) + page.em)
    box = box.below(table(page, box) + page.em)
    blocks: dict[Block, float] = {table: 3, forms.fields: 2, prose.contents: 1, prose.paragraph: 1}
    page.flow(box, blocks | {forms.signatures: 1, forms.address: 1}, 1.2)
    _annotate(page)


def tables(page: Page) -> None:
    page.flow(_type_area(page), {table: 5, prose.heading: 1, prose.caption: 1}, 1.2)


def charts(page: Page) -> None:
    for column in _columns(page, _type_area(page), 22):
        page.flow(column, {chart: 6, diagram: 1, prose.caption: 1, table: 0.5})


def slide(page: Page) -> None:
    box = page.bounds.inset(page.ems(1, 3), page.ems(0.5, 1.5))
    box = box.below(one_of(page.rng, (prose.title, widgets.banner))(page, box) + page.em / 2)
    blocks: dict[Block, float] = {prose.bullet_list: 4, prose.heading: 1, prose.illustration: 1}
    for column in _columns(page, box, 14):
        page.flow(column, blocks | {diagram: 1.5, chart: 1, table: 1, prose.title: 1})


def vertical(page: Page) -> None:
    page.flow(_type_area(page), {prose.vertical_text: 6, prose.heading: 1, prose.paragraph: 1}, 1.5)


def _window(page: Page) -> Box:
    """What is left beside a toolbar and, in a wide window, a side bar."""
    box = page.bounds.below(widgets.toolbar(page, page.bounds) + page.em / 2)
    if box.width > 45 * page.em and page.chance(0.6):
        side, box = box.columns([width := page.ems(10, 17), box.width - width], page.em)
        page.rectangle(side, page.theme.panel)
        widgets.item_list(page, side, 99)
    return box.inset(page.ems(0.3, 1.5), 0)


def web_page(page: Page) -> None:
    for column in _columns(page, _window(page), 26):
        page.flow(column, _WEB, 1)


def editor(page: Page) -> None:
    for column in _columns(page, _window(page), 26):
        listing(page, column, 999)


def chat(page: Page) -> None:
    page.flow(_window(page), {widgets.message: 1}, 0.4)
