"""What is not text but is easily taken for it: pictograms, emblems and repeating patterns."""

from functools import lru_cache
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from PIL import ImageFont

from ..chance import log_uniform, one_of
from .colours import as_mask, field
from .lettering import glyphs
from .marks import Mark

_WHITE = (255,)
_ARROWS = '←↑→↓↖↗↘↙➔➜➡➤⬅⬆⬇⇦⇨▶◀▲▼'
DIVIDERS = '★☆●◆■♦♥✦✪✱❀❖❦⚜'
_PICTOGRAMS = (
    2 * _ARROWS + DIVIDERS + '☀☁☂☃☎☑☕☘☛☞☠☢☣☮☯☸☺☼♔♕♘♚♛♞♠♣♨♪♫♲♻♿⚐⚑⚒⚓⚔⚕⚖⚘⚙⚛⚠⚡✂✆✈✉✌✍✎✔✿❁❂❄❉❤❧'
)


@lru_cache(256)
def _symbols(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(Path(matplotlib.get_data_path(), 'fonts/ttf/DejaVuSans.ttf'), size)


def pictogram(rng: np.random.Generator, size: float, choices: str = _PICTOGRAMS) -> Mark:
    mask = glyphs(_symbols(max(round(size), 6)), one_of(rng, choices)).mask
    if choices == _PICTOGRAMS and rng.random() < 0.3:
        side = int(1.4 * max(mask.shape)) + 2
        tile = panel_shape(rng, side, side, rng.random() < 0.5)
        top, left = (np.array(tile.shape) - mask.shape) // 2
        window = tile[top : top + mask.shape[0], left : left + mask.shape[1]]
        window[:] = cv2.subtract(window, mask)
        mask = tile
    return Mark(mask, size, style=3)


def emblem(rng: np.random.Generator, size: float) -> Mark:
    """A pictogram, or a blot or line drawing that is often symmetric, as logos and crests are."""
    if rng.random() < 0.4:
        return pictogram(rng, size)
    side = max(int(size), 8)
    relief = field(rng, (side, side), side / rng.uniform(3, 12))
    if rng.random() < 0.6:
        relief = 0.7 * (relief + relief[:, ::-1])
    if rng.random() < 0.4:
        relief = rng.uniform(0.2, 0.5) - abs(relief)
    squares = np.linspace(-1, 1, side, dtype=np.float32) ** 2
    relief = np.minimum(relief + 0.1, 4 * (0.9 - squares - squares[:, None]))
    return Mark(as_mask(relief * side / 12), size / 2, style=3)


def rule(rng: np.random.Generator, width: float, size: float) -> Mark:
    """A solid or dashed line, or a row of small figures."""
    width = max(int(width), 2)
    if rng.random() < 0.3:
        figure = pictogram(rng, size * rng.uniform(0.4, 0.9), DIVIDERS).mask
        figure = np.pad(figure, ((0, 0), (int(size * rng.uniform(0.05, 0.3)),) * 2))
        count = rng.integers(1, width // figure.shape[1] + 2)
        return Mark(np.tile(figure, count), size / 2, style=3)
    mask = np.full((1 + int(size * rng.uniform(0.02, 0.12)), width), 255, np.uint8)
    if rng.random() < 0.2:
        mask[:, np.arange(width) // (size * rng.uniform(0.1, 0.3)) % 2 > 0] = 0
    return Mark(mask, size / 2, style=3)


def panel_shape(rng: np.random.Generator, width: int, height: int, is_round: bool) -> np.ndarray:
    """An ellipse, or a rectangle whose corners may be rounded."""
    mask = np.zeros((height, width), np.uint8)
    if is_round:
        centre = (width - 1) / 2, (height - 1) / 2
        cv2.ellipse(mask, (centre, (width - 2, height - 2), 0), _WHITE, -1, cv2.LINE_AA)
        return mask
    radius = int(min(width, height) * rng.uniform(0, 0.2) * (rng.random() < 0.4))
    mask[radius : height - radius] = mask[:, radius : width - radius] = 255
    for x in (radius, width - 1 - radius):
        for y in (radius, height - 1 - radius):
            cv2.circle(mask, (x, y), radius, _WHITE, -1, cv2.LINE_AA)
    return mask


def pattern(rng: np.random.Generator, width: int, height: int, pitch: float) -> np.ndarray:
    """A mask of something that repeats about every `pitch` pixels."""
    draw = one_of(rng, (_windows, _windows, _bricks, _railings, _railings, _bars, _code, _foliage))
    return np.ascontiguousarray(draw(rng, width, height, max(int(pitch), 6)))


def _tiled(tile: np.ndarray, width: int, height: int) -> np.ndarray:
    return np.tile(tile, (height // tile.shape[0] + 1, width // tile.shape[1] + 1))[:height, :width]


def _windows(rng: np.random.Generator, width: int, height: int, pitch: int) -> np.ndarray:
    """Also keys without letters, portholes and vents."""
    pane = panel_shape(rng, int(pitch * rng.uniform(0.5, 1.2)), pitch, rng.random() < 0.15)
    bar = 1 + pitch // 14
    if rng.random() < 0.5:
        pane[:, pane.shape[1] // 2 :][:, :bar] = 0
        pane[int(pitch * rng.uniform(0.3, 0.6)) :][:bar] = 0
    if rng.random() < 0.25:
        pane[bar:-bar, bar:-bar] = 0
    gaps = [(0, 1 + int(pitch * log_uniform(rng, 0.1, most))) for most in (1.2, 0.6)]
    tile = np.pad(pane, gaps)
    rows, columns = height // tile.shape[0] + 1, width // tile.shape[1] + 1
    lights = 1 - rng.uniform(0, 0.8) * rng.random((rows, columns), np.float32)
    return np.kron(lights, tile)[:height, :width].astype(np.uint8)


def _bricks(rng: np.random.Generator, width: int, height: int, pitch: int) -> np.ndarray:
    length, joint = int(pitch * rng.uniform(1, 3)), 1 + pitch // 8
    shades = rng.integers(130, 256, (height // pitch + 1, width // length + 2), np.uint8)
    wall = np.kron(shades, np.pad(np.ones((pitch, length), np.uint8), (0, joint)))
    odd = np.arange(len(wall)) // (pitch + joint) % 2 > 0
    wall[odd] = np.roll(wall[odd], length // 2, axis=1)
    return wall[:height, :width]


def _railings(rng: np.random.Generator, width: int, height: int, pitch: int) -> np.ndarray:
    """Bars with rails, rings or braces; also shutters and wire fences."""
    across, down = int(pitch * rng.uniform(0.5, 1)), int(pitch * log_uniform(rng, 1, 5))
    tile, stroke = np.zeros((down, across), np.uint8), 1 + int(across * rng.uniform(0, 0.3))
    tile[:, :stroke] = 255
    tile[:stroke] = 255 * (rng.random() < 0.7)
    if rng.random() < 0.3:
        cv2.circle(tile, (across // 2,) * 2, across // 2, _WHITE, 1 + stroke // 3, cv2.LINE_AA)
    elif rng.random() < 0.3:
        for x in (0, across):
            cv2.line(tile, (x, 0), (across - x, down), _WHITE, 1 + stroke // 3, cv2.LINE_AA)
    return _tiled(tile.T if rng.random() < 0.2 else tile, width, height)


def _bars(rng: np.random.Generator, width: int, height: int, pitch: int) -> np.ndarray:
    return barcode(rng, width, height, 1 + pitch // 10)


def barcode(rng: np.random.Generator, width: int, height: int, module: int) -> np.ndarray:
    bars = np.repeat(np.arange(width) % 2 * 255, module * rng.integers(1, 4, width))
    return np.tile(bars[:width].astype(np.uint8), (height, 1))


def _code(rng: np.random.Generator, width: int, height: int, pitch: int) -> np.ndarray:
    """Like a QR code."""
    module = 1 + pitch // 5
    cells = rng.integers(0, 2, (max(height // module, 16), max(width // module, 16)), np.uint8)
    finder = np.pad(np.pad(np.pad(np.ones((3, 3)), 1), 1, constant_values=1), (0, 1))
    cells[:8, :8], cells[:8, -8:], cells[-8:, :8] = finder, finder[:, ::-1], finder[::-1]
    return cv2.resize(255 * cells, (width, height), interpolation=cv2.INTER_NEAREST)


def _foliage(rng: np.random.Generator, width: int, height: int, pitch: int) -> np.ndarray:
    leaves = field(rng, (height, width), 1 + pitch / 4) + field(rng, (height, width), 2 * pitch) / 2
    return as_mask(leaves * rng.uniform(0.6, 3))
