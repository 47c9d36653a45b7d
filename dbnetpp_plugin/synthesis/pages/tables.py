"""Tables, with or without rules."""

from collections.abc import Callable
from dataclasses import replace

from ..chance import one_of, weighted
from ..figures import figure, figure_pattern, fill_pattern
from .canvas import Box
from .page import Page
from .themes import ink_on

# The chance of each kind of column, and its width in font sizes.
_COLUMNS = {
    'phrase': (3, 10),
    'character': (3, 2),
    'count': (2, 3),
    'number': (3, 4),
    'amount': (3, 5.5),
    'date': (1, 7),
    'code': (1, 8),
    'email': (0.3, 14),
}


def table(page: Page, box: Box) -> float:
    rng, em, theme = page.rng, page.em, page.theme
    pitch = em * (page.min_leading + rng.uniform(0.15, 1.4))
    rows = box.rows(pitch)[: page.count(3, 16)]
    if len(rows) < 2:
        return box.top
    has_rows, has_columns, is_striped = page.chance(0.55), page.chance(0.5), page.chance(0.2)
    # Without a rule between them, only a wide gap tells cells apart.
    padding = page.ems(0.25, 0.7) if has_columns else page.ems(0.7, 1.1)
    kinds, widths = _columns(page, box.width, padding)
    cells = [_cell_text(page, kind) for kind in kinds]
    aligns = [0 if kind == 'phrase' else one_of(rng, (0, 0.5, 0.5, 1)) for kind in kinds]
    head, body = page.style(bold=page.chance(0.7), case='upper' * page.chance(0.3)), page.body
    if page.chance(0.15):
        body = replace(page.handwriting() if page.chance(0.4) else page.typewriter(), jitter=0)
        body = replace(body, size=min(body.size, pitch / 1.3))
    if page.chance(0.4):
        fill = one_of(rng, (theme.accent, theme.panel))
        page.rectangle(rows[0], fill)
        head = replace(head, colour=ink_on(fill))
    filled = min(1, rng.uniform(0.5, 1.8))
    for index, row in enumerate(rows):
        if is_striped and index and index % 2 == 0:
            page.rectangle(row, theme.panel)
        for cell, text, align in zip(row.columns(widths), cells, aligns, strict=True):
            page.end_line()
            if not index:
                name = page.phrase(1, 2) if cell.width > 5 * em else fill_pattern(rng, '^9')
                page.write_in(name, head, cell.inset(padding, 0), align)
            elif page.chance(filled):
                page.write_in(text(), body, cell.inset(padding, 0), align)
    colour = theme.ink if page.chance(0.65) else theme.faint
    for row in rows if has_rows else (rows[0], rows[-1]):
        for y in (row.top, row.bottom):
            page.rule(row.left, row.right, y, colour)
    for column in box.columns(widths) if has_columns else ():
        for x in (column.left, column.right):
            page.draw.line((x, box.top, x, rows[-1].bottom), colour, page.stroke)
    return rows[-1].bottom


def _columns(page: Page, width: float, padding: float) -> tuple[list[str], list[float]]:
    chances = {kind: chance for kind, (chance, _) in _COLUMNS.items()}
    only = one_of(page.rng, ('character', 'number')) if page.chance(0.2) else None
    kinds: list[str] = []
    widths = []
    kind, room = one_of(page.rng, ('phrase', 'phrase', 'count')), width * page.rng.uniform(0.6, 1)
    while (room := room - (needed := _COLUMNS[kind][1] * page.em + 2 * padding)) > 0 or not kinds:
        kinds.append(kind)
        widths.append(needed)
        kind = only or weighted(page.rng, chances)
    return kinds, widths


def _cell_text(page: Page, kind: str) -> Callable[[], str]:
    rng = page.rng
    if kind == 'phrase':
        return lambda: page.phrase(1, 4)
    if kind == 'character':
        patterns = one_of(rng, ('#', '#', '#', '^', '#####-', '^#x+-'))
        return lambda: fill_pattern(rng, one_of(rng, patterns))
    if page.chance(0.3):
        return lambda: figure(rng, kind)
    pattern = figure_pattern(rng, kind)
    return lambda: fill_pattern(rng, pattern)
