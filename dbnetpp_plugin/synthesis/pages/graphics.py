"""Marks on a page that are not text."""

import cv2
import numpy as np
from PIL import Image

from ..chance import one_of
from .canvas import Box
from .page import Page
from .themes import mix, vivid
from .typesetting import Colour


def random_picture(rng: np.random.Generator, width: int, height: int) -> np.ndarray:
    """Soft colours, shapes with edges and a grain, in place of a photo."""
    cells = rng.integers(2, 7)
    colours = rng.uniform(40, 210, 3) + rng.normal(0, 40, (cells, cells, 1))
    colours = (colours + rng.normal(0, 18, (cells, cells, 3))).clip(0, 255).astype(np.uint8)
    picture = cv2.resize(colours, (width, height), interpolation=cv2.INTER_CUBIC)
    for _ in range(rng.integers(0, 24)):
        centre, reach = rng.random(2) * (width, height), max(width, height) * rng.uniform(0.02, 0.2)
        colour = (colours[0, 0] * rng.uniform(0.2, 1.6) + rng.normal(0, 25, 3)).tolist()
        points = (centre + rng.normal(0, reach, (rng.integers(3, 6), 2))).astype(np.int32)
        if rng.random() < 0.5:
            cv2.fillPoly(picture, [points], colour, cv2.LINE_AA)
        else:
            axes = (reach * rng.uniform(0.3, 2, 2)).tolist()
            thickness = one_of(rng, (-1, -1, 2))
            cv2.ellipse(picture, (centre.tolist(), axes, rng.uniform(0, 180)), colour, thickness)
    # Cells that are longer one way look like wood or cloth.
    rows, columns = (np.array([height, width]) / np.exp(rng.uniform(0.7, 4.5, 2)) + 2).astype(int)
    grain = cv2.resize(rng.integers(0, 256, (rows, columns), np.uint8), (width, height))
    share = rng.uniform(0.03, 0.3)
    return cv2.addWeighted(picture, 1, cv2.cvtColor(grain, cv2.COLOR_GRAY2RGB), share, -128 * share)


def picture(page: Page, box: Box, tint: Colour | None = None) -> None:
    if min(box.width, box.height) >= 4:
        pixels = random_picture(page.rng, int(box.width), int(box.height))
        if tint:
            pixels = cv2.transform(pixels, np.c_[0.3 * np.eye(3), 0.7 * np.array(tint)])
        page.image.paste(Image.fromarray(pixels), (int(box.left), int(box.top)))


def icon(page: Page, x: float, y: float, side: float, colour: Colour) -> None:
    """Centred on (x, y), and unlike any letter."""
    draw, half, stroke = page.draw, side / 2, max(1, round(side / 10))
    box, kind = Box(x - half, y - half, x + half, y + half), page.count(0, 6)
    if kind == 0:  # a menu
        for offset in (-0.6, 0, 0.6):
            draw.line((box.left, y + offset * half, box.right, y + offset * half), colour, stroke)
    elif kind == 1:  # a magnifying glass
        draw.ellipse((*box[:2], x + half / 2, y + half / 2), None, colour, stroke)
        draw.line((x + half / 3, y + half / 3, *box[2:]), colour, stroke + 1)
    elif kind == 2:  # a person
        draw.ellipse((x - half / 2, box.top, x + half / 2, y), colour)
        draw.pieslice((box.left, y + half / 5, box.right, y + side), 180, 360, colour)
    elif kind == 3:  # an envelope
        box = box.inset(0, half / 4)
        page.rectangle(box, None, colour, stroke)
        draw.line((*box[:2], x, y, box.right, box.top), colour, stroke)
    elif kind == 4:  # a star or a gear
        points = page.count(5, 8)
        radii = half * np.tile([1, page.rng.uniform(0.4, 0.7)], points)
        tips = complex(x, y) - 1j * radii * np.exp(1j * np.pi * np.arange(2 * points) / points)
        draw.polygon([(tip.real, tip.imag) for tip in tips], colour)
    else:  # an app
        page.rectangle(box, vivid(page.rng), radius=half * page.rng.random())
        centre = (x, y, max(1, half / 2))
        draw.regular_polygon(centre, page.count(3, 6), page.count(0, 90), page.theme.paper)


def bullet(page: Page, x: float, y: float) -> None:
    page.draw.circle((x, y), max(1, 0.16 * page.em), page.theme.ink)


def tick_box(page: Page, x: float, baseline: float, is_round: bool) -> None:
    box = Box(x, baseline - 0.85 * page.em, x + 0.95 * page.em, baseline + 0.1 * page.em)
    page.rectangle(box, None, page.theme.ink, page.stroke, page.em * is_round)
    if page.chance(0.3):
        tick = (x, baseline - 0.4 * page.em, box.centre[0], baseline, box.right + 2, box.top - 2)
        page.draw.line(tick, page.pen(), page.stroke + 1)


def dashes(page: Page, left: float, right: float, y: float, kind: str, pitch: float) -> None:
    """A row of '.', '-', '=' or '*', or for '_' a plain rule."""
    if kind == '_':
        page.rule(left, right, y)
        return
    length, stroke = 0.7 * pitch, max(1, round(pitch / 7))
    star = [length / 2 * np.exp(1j * np.pi * (third / 3 + 0.5)) for third in range(3)]
    strokes: dict[str, list[tuple[complex, complex]]] = {
        '.': [(0, stroke / 2)],
        '-': [(0, length / 2)],
        '=': [(1j * side * pitch / 5, length / 2) for side in (-1, 1)],
        '*': [(0, arm) for arm in star],
    }
    for x in np.arange(left + pitch / 2, right, pitch).tolist():
        for offset, arm in strokes[kind]:
            a, b = complex(x, y) + offset - arm, complex(x, y) + offset + arm
            page.draw.line((a.real, a.imag, b.real, b.imag), page.body.colour, stroke)


def barcode(page: Page, box: Box) -> None:
    """Bars, or a matrix code if `box` is about square."""
    width, height = int(box.width), int(box.height)
    if min(width, height) >= 4:
        cells = (25, 25) if width < 1.5 * height else (1, max(2, width // page.count(2, 4)))
        bits = 255 * page.rng.integers(0, 2, cells, np.uint8)
        mask = Image.fromarray(bits).resize((width, height), Image.Resampling.NEAREST)
        page.image.paste(page.body.colour, (int(box.left), int(box.top)), mask)


def signature(page: Page, box: Box) -> None:
    """A flourish in which no letter can be read."""
    rng, knots = page.rng, page.count(5, 14)
    xs = np.linspace(0.1, 0.9, knots) + rng.normal(0, 0.14, knots)
    points = np.c_[xs, rng.random(knots)] * (box.width, box.height) + box[:2]
    curve = cv2.resize(points[:, None], (1, 12 * knots), interpolation=cv2.INTER_CUBIC)
    page.draw.line(curve.ravel().tolist(), page.pen(), page.stroke)


def logo(page: Page, box: Box) -> None:
    side = min(box.width, box.height)
    if side > 4:
        if page.chance(0.5):
            colour = mix(page.theme.accent, page.theme.paper, 0.2)
            page.draw.circle(box.centre, side / 2, None, colour, page.stroke + 1)
        icon(page, *box.centre, 0.65 * side, page.theme.accent)
