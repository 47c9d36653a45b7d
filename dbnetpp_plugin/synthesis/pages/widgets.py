"""The blocks of web pages and apps."""

from ..chance import one_of
from ..figures import figure
from . import graphics
from .canvas import Box
from .page import Page
from .prose import write_rows
from .themes import ink_on, mix


def toolbar(page: Page, box: Box) -> float:
    """A menu bar, tabs or a row of buttons."""
    rng, em, theme = page.rng, page.em, page.theme
    row, has_buttons = box.first(page.ems(1.9, 3.2)), page.chance(0.5)
    if row.height < 1.8 * em:
        return box.top
    ground = theme.paper if has_buttons else one_of(rng, (theme.panel, theme.accent))
    page.rectangle(row, ground)
    x, radius, has_icons = row.left + em / 2, page.ems(0, 1), page.chance(0.4)
    for _ in range(page.count(2, 10)):
        fill = one_of(rng, (theme.accent, theme.panel, theme.paper)) if has_buttons else ground
        style = page.style(colour=ink_on(fill))
        text = style.prepare(page.phrase(1, 2) if page.chance(0.9) else figure(rng, 'count'))
        lead = em * (2.1 if has_icons else 0.7)
        button = Box(x, row.top + 0.1 * em, x + lead + style.width(text) + 0.7 * em, row.bottom)
        if button.right > row.right:
            break
        if has_buttons:
            page.rectangle(button, fill, theme.faint, 1, radius)
        if has_icons:
            graphics.icon(page, x + 1.1 * em, row.centre[1], em, style.colour)
        page.end_line()
        page.write_in(text, style, row._replace(left=x + lead))
        x = button.right + em * (0.6 if has_buttons else 0.1)
    return row.bottom


def item_list(page: Page, box: Box, length: int = 0) -> float:
    """Settings, files or messages: an icon, a name, and perhaps a second line and a value."""
    rng, em, theme = page.rng, page.em, page.theme
    has_details = box.width > 20 * em and page.chance(0.5)
    pitch = em * (page.min_leading + 0.3) * (1 + has_details) + page.ems(0.1, 1.2)
    rows = box.rows(pitch)[: length or page.count(2, 8)]
    kind, has_rules = one_of(rng, ('count', 'time', 'date', 'amount', 'switch')), page.chance(0.4)
    side = em * (2.2 if has_details else 1.1) * page.chance(0.8)
    name, detail = page.style(bold=has_details), page.style(0.88, colour=theme.muted)
    for row in rows:
        x, y = row.left + em / 2, row.centre[1]
        if page.chance(0.08):
            page.rectangle(row, mix(theme.paper, theme.accent, 0.2), radius=em / 3)
        if side:
            graphics.icon(page, x + side / 2, y, side, theme.muted)
        text = row._replace(left=x + side + em / 2)
        value = row._replace(left=row.right - 7 * em, right=row.right - em / 2)
        if box.width > 20 * em:
            text = text._replace(right=value.left - 1.5 * em)
            if kind == 'switch':
                switch = Box(value.right - 2.2 * em, y - 0.6 * em, value.right, y + 0.6 * em)
                page.rectangle(switch, theme.accent, radius=em)
                page.draw.circle((switch.left + 0.6 * em, y), 0.45 * em, theme.paper)
            else:
                page.write_in(figure(rng, kind), detail, value, 1)
        if has_details:
            half = em * (page.min_leading + 0.3)
            page.write_in(page.prose(1), detail, text._replace(top=y, bottom=y + half))
            text = text._replace(top=y - half, bottom=y)
        page.write_in(page.phrase(1, 3), name, text)
        if has_rules:
            page.rule(row.left, row.right, row.bottom, theme.faint)
    return rows[-1].bottom if rows else box.top


def cards(page: Page, box: Box) -> float:
    em, row = page.em, box.first(page.ems(8, 17))
    has_pictures, radius = row.height > 11 * em, page.ems(0, 1)
    if row.height < 7 * em:
        return box.top
    large = page.style(page.rng.uniform(1.1, 1.3 if has_pictures else 2.4), True)
    for card in row.columns([1] * max(1, int(row.width / page.ems(11, 22))), em):
        page.rectangle(card, page.theme.panel, page.theme.faint, 1, radius)
        if has_pictures:
            graphics.picture(page, card.first(0.45 * card.height))
            card = card.below(card.top + 0.45 * card.height)
        card = card.inset(0.7 * em, 0.4 * em)
        head = card.first(1.6 * large.size)
        page.write_in(page.value(), large, head)
        write_rows(page, page.prose(2), page.style(0.9), card.below(head.bottom))
    return row.bottom


def inputs(page: Page, box: Box) -> float:
    em, radius = page.em, page.ems(0, 0.6)
    rows = box.rows(page.ems(4, 4.8))[: page.count(1, 3)]
    for row in rows:
        for cell in row.columns([1] * max(1, int(row.width / (22 * em))), 2 * em):
            page.write_in(page.phrase(1, 3), page.style(0.9, True), cell.first(1.6 * em))
            field = cell.below(cell.top + 1.7 * em).first(2 * em)
            page.rectangle(field, None, page.theme.muted, 1, radius)
            text = figure(page.rng, one_of(page.rng, ('email', 'url', 'ip', 'phone', None)))
            page.write_in(text, page.body, field.inset(em / 2, 0))
    return rows[-1].bottom if rows else box.top


def banner(page: Page, box: Box) -> float:
    """A headline over a tinted picture."""
    style = page.heading_style(page.rng.uniform(1.6, 4))
    frame = box.first(style.size * page.rng.uniform(2.5, 4))
    if frame.height < 2 * style.size:
        return box.top
    graphics.picture(page, frame, tint=page.theme.paper)
    page.write_in(page.phrase(1, 5), style, frame.inset(page.em, 0), one_of(page.rng, (0, 0.5)))
    return frame.bottom


def message(page: Page, box: Box) -> float:
    """A chat bubble, on either side, with its time below."""
    em, is_own = page.em, page.chance(0.5)
    fill = page.theme.accent if is_own else page.theme.panel
    style, pitch = page.style(colour=ink_on(fill)), em * (page.min_leading + 0.25)
    text = page.value() if page.chance(0.4) else page.prose(page.count(1, 2))
    rows = list(style.wrap(text, 0.75 * box.width - 4 * em))
    rows = rows[: max(0, min(6, int((box.height - 2.4 * em) / pitch)))]
    if not rows:
        return box.top
    width = max(map(style.width, rows)) + 1.6 * em
    left = box.right - width if is_own else box.left + 2.6 * em
    bubble = Box(left, box.top, left + width, box.top + pitch * len(rows) + em)
    page.rectangle(bubble, fill, radius=0.9 * em)
    if not is_own:
        graphics.icon(page, box.left + em, box.top + em, 1.9 * em, page.theme.muted)
    for index, row in enumerate(rows):
        page.write(row, style, left + 0.8 * em, box.top + 0.83 * em + (index + 0.5) * pitch)
    below = box.below(bubble.bottom).first(1.4 * em).inset(2.6 * em * (not is_own), 0)
    page.write_in(
        figure(page.rng, 'time'), page.style(0.75, colour=page.theme.muted), below, is_own
    )
    return below.bottom
