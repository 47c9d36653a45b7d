"""Flat designs of signs. Each is a list of marks, of which the first is its panel."""

from dataclasses import replace

import cv2
import numpy as np

from ..chance import log_uniform, one_of, weighted
from ..figures import figure
from ..scripts import CJK
from . import ornaments
from .lettering import set_column, set_line
from .marks import Mark, arch, bounds_of, polygon_of, wave, wrap
from .wording import Voice, Writer


def design_sign(rng: np.random.Generator, writer: Writer, size: float, room: float) -> list[Mark]:
    """`size` is the largest font size, and `room` the width that should not be exceeded."""
    layouts = {_board: 49, _notice: 9, _directory: 7, _columns: 7, _single: 7, _decoy: 9}
    layout = weighted(rng, layouts | {design_badge: 15 * (room > 5 * size)})
    marks = layout(rng, writer, size, room)
    if not marks or marks[0].is_panel:
        return marks
    marks = _on_panel(rng, marks, size)
    half = marks[0].width / 2
    if layout in (_board, _notice) and half > 2 * size and rng.random() < 0.18:
        if rng.random() < 0.5:
            radius, tilt = half / rng.uniform(0.6, 1.2), rng.uniform(-0.5, 0.5)
            return [wrap(mark, radius, tilt) for mark in marks]
        length, phase = max(half / rng.uniform(1.2, 3), 1.5 * size), rng.uniform(0, 2 * np.pi)
        amplitude = length * rng.uniform(0.15, 0.5)
        return [wave(mark, amplitude, length, phase) for mark in marks]
    return marks


def _board(rng: np.random.Generator, writer: Writer, size: float, room: float) -> list[Mark]:
    """A name with smaller lines round it, maybe arched, translated or beside a logo."""
    language = writer.language(rng)
    title = writer.voice(rng, language, size)
    translated = language.script != 'latin' and rng.random() < 0.6
    other = writer.language(rng, 'latin') if translated else language
    minor = writer.voice(rng, other, size, style=int(rng.integers(2)))
    minor = one_of(rng, (minor, minor, title)).scaled(rng.uniform(0.45, 0.9))
    width = min(room, size * log_uniform(rng, 4, 18) * (1 + title.pen.tracking))
    count = weighted(rng, {1: 25, 2: 35, 3: 25, 4: 10, 5: 5})
    voices = [title] + [title if rng.random() < 0.35 else minor for _ in range(count - 1)]
    if rng.random() < 0.25:
        voices.reverse()
    lines = [voice.line(rng, width * rng.uniform(0.7, 1)) for voice in voices]
    if rng.random() < (0.25 if translated else 0.06):
        runs = [(v.pen, v.say(rng, width / 2)) for v in (title.untracked(), minor.untracked())]
        lines[0] = set_line(runs[:: one_of(rng, (1, 1, -1))])
    rows = [line for line in lines if line]
    if not rows:
        return []
    width, align = max(row.width for row in rows), weighted(rng, {0.5: 70, 0.0: 26, 1.0: 4})
    if rng.random() < 0.3:
        rows, align = _arched(rng, rows, max(width / rng.uniform(0.6, 2.5), 2.2 * size)), 0.5
    if rng.random() < 0.3:
        rows.insert(rng.integers(len(rows) + 1), _ornament(rng, width, size))
    leading = log_uniform(rng, 0.1, 0.8) - 0.16
    # Rows that are much closer than their characters would read as columns.
    leading = max(leading, 0.8 * max(voice.pen.tracking for voice in voices) - 0.2)
    marks = _stack(rows, size * leading, align)
    if rng.random() < 0.22:
        left, top, right, bottom = bounds_of(marks)
        logo = ornaments.emblem(rng, min(bottom - top, 2.5 * size) * rng.uniform(0.8, 1.2))
        reach = logo.width / 2 + size * rng.uniform(0.15, 0.7)
        marks.append(logo.centred(one_of(rng, (left - reach, right + reach)), (top + bottom) / 2))
    return marks


def _arched(rng: np.random.Generator, rows: list[Mark], radius: float) -> list[Mark]:
    """Bend the first row, the first and the last, or all of them."""
    side = one_of(rng, (1, 1, 1, -1))
    if rng.random() < 0.4:
        return [arch(row, side * radius) for row in rows]
    first, *others = rows if side > 0 else rows[::-1]
    if len(others) > 1 and rng.random() < 0.5:
        others[-1] = arch(others[-1], -side * radius)
    return [arch(first, side * radius), *others][::side]


def _ornament(rng: np.random.Generator, width: int, size: float) -> Mark:
    match weighted(rng, dict(rule=5, emblem=4, barcode=1)):
        case 'rule':
            return ornaments.rule(rng, width * rng.uniform(0.5, 1), size)
        case 'emblem':
            return ornaments.emblem(rng, size * rng.uniform(0.8, 2.5))
    return Mark(ornaments.barcode(rng, width, int(size), 1 + int(size / 25)), size / 2, style=3)


def _notice(rng: np.random.Generator, writer: Writer, size: float, room: float) -> list[Mark]:
    """A heading and a paragraph."""
    language = writer.language(rng)
    width = min(room, size * rng.uniform(5, 15))
    body = writer.voice(rng, language, size * rng.uniform(0.6, 0.95), style=1).untracked()
    lines = [writer.voice(rng, language, size).line(rng, width * 0.8)]
    lines += [body.line(rng, width) for _ in range(rng.integers(2, 6))]
    rows = [line for line in lines if line]
    return _stack(rows, size * rng.uniform(-0.04, 0.3), one_of(rng, (0, 0, 0.5)))


def _directory(rng: np.random.Generator, writer: Writer, size: float, room: float) -> list[Mark]:
    """Columns on shared baselines, as on menus and direction signs. Each cell is a line."""
    voice = writer.voice(rng, writer.language(rng), 0.8 * size).untracked()
    count, pitch, marks, x = rng.integers(1, 5), size * rng.uniform(1.15, 1.8), [], 0.0
    kinds = [None, *(one_of(rng, (None, 'amount', 'count', 'time')) for _ in range(2))]
    for kind in kinds[:: one_of(rng, (1, -1))]:
        width = min(room / 2.5, size * rng.uniform(2, 7))
        texts = [figure(rng, kind) if kind else voice.say(rng, width) for _ in range(count)]
        cells = [set_line([(voice.pen, text)]) for text in texts]
        marks += [cell.at(x, cell.top + row * pitch) for row, cell in enumerate(cells) if cell]
        if not marks:
            return []
        x = bounds_of(marks)[2] + size * rng.uniform(1.5, 3)
        if x > 0.7 * room:
            break
    if rng.random() < 0.5:
        icons = [ornaments.pictogram(rng, 0.8 * size) for _ in range(count)]
        marks += [icon.centred(-0.8 * size, r * pitch - size / 4) for r, icon in enumerate(icons)]
    return marks


def _columns(rng: np.random.Generator, writer: Writer, size: float, room: float) -> list[Mark]:
    """Vertical CJK, or stacked capitals."""
    language = writer.language(rng, *(CJK if rng.random() < 0.75 else ['latin']))
    voice = writer.voice(rng, language, size)
    pen = replace(voice.pen, tracking=min(voice.pen.tracking, 0.7))
    most = int(np.clip(room / size / (1.1 + pen.tracking), 3, 10))
    marks, x, gap = [], 0.0, size * (rng.uniform(0.2, 0.7) + 1.5 * pen.tracking)
    for index in range(one_of(rng, (1, 1, 2, 3)) if language.script in CJK else 1):
        text = voice.letters(rng, int(rng.integers(3, most + 1)))
        if column := set_column(pen.scaled(rng.uniform(0.55, 1) if index else 1), text):
            marks.append(column.at(x - column.width, 0))
            x -= column.width + gap
    return marks


def _single(rng: np.random.Generator, writer: Writer, size: float, room: float) -> list[Mark]:
    """One character, or the number of a door, a floor or a bus."""
    voice = writer.voice(rng, writer.language(rng, 'latin', 'chinese'), size).untracked()
    text = voice.letters(rng, 1) if rng.random() < 0.4 else figure(rng, 'count')
    mark = set_line([(voice.pen, text)])
    return [mark] if mark else []


def _decoy(rng: np.random.Generator, writer: Writer, size: float, room: float) -> list[Mark]:
    """A sign without text, so that neither panels nor pasted ink give text away."""
    if rng.random() < 0.5:
        width, height = min(room, size * rng.uniform(2, 8)), size * rng.uniform(1, 3)
        mask = ornaments.pattern(rng, int(width), int(height), size * rng.uniform(0.3, 0.9))
        return [Mark(mask, size / 2, style=3)]
    icons = [ornaments.emblem(rng, 1.3 * size) for _ in range(one_of(rng, (1, 1, 2, 3, 4)))]
    return [icon.centred(2 * size * index, 0) for index, icon in enumerate(icons)]


def design_badge(rng: np.random.Generator, writer: Writer, size: float, room: float) -> list[Mark]:
    """A round badge or seal, with text along its rim and text or an emblem in its middle."""
    language = writer.language(rng)
    radius = min(size * log_uniform(rng, 2, 6), room / 2 - size)
    voice = writer.voice(rng, language, size * rng.uniform(0.7, 1))
    voice = replace(voice, pen=replace(voice.pen, tracking=min(voice.pen.tracking, 0.5)))
    span = rng.uniform(1.8, 3.4) if rng.random() < 0.75 else rng.uniform(3.4, 5.2)
    marks = _rim(rng, voice, radius, span)
    gap = max(2 * size / radius, 0.6)
    spare = 2 * np.pi - 2 * gap - (_span(marks[0], radius) if marks else 0)
    if spare > 0.8 and rng.random() < 0.85:
        marks += _rim(rng, voice.scaled(rng.uniform(0.65, 1)), -radius, min(spare, 2.8))
        if rng.random() < 0.5 and marks:
            angle = (_span(marks[0], radius) + gap) / 2
            star = ornaments.pictogram(rng, 0.6 * size, ornaments.DIVIDERS)
            x, y = radius * np.sin(angle), -radius * np.cos(angle)
            marks += [star.centred(side * x, y) for side in (1, -1)]
    half = max([0.5 * size, *(_thickness(mark) / 2 for mark in marks if mark.rails)])
    inner, outer = (radius + side * half * rng.uniform(1.1, 1.5) for side in (-1, 1))
    marks += _middle(rng, writer.voice(rng, language, size * rng.uniform(0.6, 1.2), 1), inner)

    side = 2 * int(outer * rng.uniform(1.03, 1.1)) + 6
    rings = np.zeros((side, side), np.uint8)
    for ring in (outer, inner):
        if rng.random() < 0.6:
            stroke = 1 + int(size * rng.uniform(0.01, 0.1))
            cv2.circle(rings, (side // 2,) * 2, max(int(ring), 1), (255,), stroke, cv2.LINE_AA)
    panels = [_panel(rng, side, side, True)]
    if rng.random() < 0.35 and inner > 4:
        panels.append(_panel(rng, 2 * int(inner), 2 * int(inner), True))
    return [*panels, Mark(rings, size / 3, style=3).centred(), *marks]


def _rim(rng: np.random.Generator, voice: Voice, radius: float, span: float) -> list[Mark]:
    """A line that takes up at most `span` radians."""
    for share in (0.95, 0.8, 0.6):
        line = voice.line(rng, share * span * abs(radius))
        if line and line.width < span * abs(radius) and line.height < abs(radius):
            return [arch(line, radius)]
    return []


def _span(mark: Mark, radius: float) -> float:
    return float(np.linalg.norm(np.diff(mark.rails[0].mean(axis=0), axis=0), axis=1).sum() / radius)


def _thickness(mark: Mark) -> float:
    return float(np.linalg.norm(mark.rails[0][0, 0] - mark.rails[0][1, 0]))


def _middle(rng: np.random.Generator, voice: Voice, radius: float) -> list[Mark]:
    """What fits in a circle about the origin."""
    if rng.random() < 0.65:
        lines = [voice.line(rng, 1.3 * radius) for _ in range(rng.integers(1, 4))]
        rows = [line for line in lines if line and line.width < 1.85 * radius]
        while rows:
            marks = _centred(_stack(rows, 0.05 * voice.pen.size, 0.5))
            if max(np.linalg.norm(mark.rails[0], axis=2).max() for mark in marks) < radius:
                return marks
            rows.pop()
    return [ornaments.emblem(rng, 1.3 * radius).centred()] if radius > 6 else []


def _stack(rows: list[Mark], gap: float, align: float) -> list[Mark]:
    """Each row as close below the others as `gap` allows, so that it may nest under an arch."""
    width = max((row.width for row in rows), default=0)
    marks: list[Mark] = []
    skyline, floor = np.full(width, -np.inf), -np.inf
    for row in rows:
        left = round(align * (width - row.width))
        tops, bottoms = _profile(row)
        under = skyline[left : left + row.width]
        top = max(np.max(under - tops) + (gap if row.rails else max(gap, 2)), floor) if marks else 0
        marks.append(row.at(left, top))
        np.maximum(under, top + bottoms + 2 * (not row.rails), out=under)
        # Leave room for what would otherwise pass for one line with the ends of an arch.
        floor = top + 1.2 * row.size * (row.height > 2 * row.size)
    return marks


def _profile(mark: Mark) -> tuple[np.ndarray, np.ndarray]:
    """The first and last row of the mark's outline, in each column of its mask."""
    if not mark.rails or mark.rails[0].shape[1] == 2:
        return np.zeros(mark.width), np.full(mark.width, mark.height)
    area = np.zeros_like(mark.mask)
    cv2.fillPoly(area, [(polygon_of(mark.rails[0]) - mark.box[:2]).astype(np.int32)], (1,))
    is_empty = ~area.any(axis=0)
    tops = np.where(is_empty, mark.height, area.argmax(axis=0))
    return tops, np.where(is_empty, 0, mark.height - area[::-1].argmax(axis=0))


def _centred(marks: list[Mark]) -> list[Mark]:
    left, top, right, bottom = bounds_of(marks)
    return [m.at(m.left - (left + right) // 2, m.top - (top + bottom) // 2) for m in marks]


def _panel(rng: np.random.Generator, width: int, height: int, is_round: bool) -> Mark:
    return Mark(ornaments.panel_shape(rng, width, height, is_round), 30, is_panel=True).centred()


def _on_panel(rng: np.random.Generator, marks: list[Mark], size: float) -> list[Mark]:
    """Centre the marks on a panel, which may have a border, and a band behind one line."""
    marks = _centred(marks)
    left, top, right, bottom = bounds_of(marks)
    is_round = rng.random() < (0.3 if max(right - left, bottom - top) < 3 * size else 0.03)
    margin = size * log_uniform(rng, 0.15, 0.8)
    width, height = right - left + 2 * margin * rng.uniform(1, 1.8), bottom - top + 2 * margin
    if is_round:
        width, height = 1.42 * (right - left) + margin, 1.42 * (bottom - top) + margin
    backing = [panel := _panel(rng, int(width), int(height), is_round)]
    if rng.random() < 0.15 and not is_round and (row := one_of(rng, marks)).height < 2 * size:
        band = _panel(rng, panel.width, row.height, False)
        backing.append(band.at(panel.left, row.top))
    elif rng.random() < 0.35:
        inset, stroke = int(margin * rng.uniform(0, 0.4)), 1 + int(margin * rng.uniform(0.05, 0.3))
        outer, inner = (_eroded(panel.mask, reach) for reach in (inset, inset + stroke))
        backing.append(Mark(cv2.subtract(outer, inner), size / 3, style=3).centred())
    return backing + marks


def _eroded(mask: np.ndarray, reach: int) -> np.ndarray:
    kernel = np.ones((2 * reach + 1,) * 2, np.uint8)
    return cv2.erode(mask, kernel, borderType=cv2.BORDER_CONSTANT, borderValue=(0,))
