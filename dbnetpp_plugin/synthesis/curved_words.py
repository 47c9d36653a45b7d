"""Curved words on cluttered backgrounds."""

import string
from collections.abc import Callable, Sequence

import cv2
import numpy as np
from PIL import Image, ImageDraw

from ..geometry.polygons import fill
from .fonts import Face, Font
from .words import Word

_POINTS_A_SIDE = 7
_PLACEMENT_TRIES = 12


def draw_curved_words(
    rng: np.random.Generator, faces: Sequence[Face], size: int
) -> tuple[np.ndarray, list[Word]]:
    scene = draw_background(rng, size)
    taken = np.zeros((size, size), np.uint8)
    words = []
    for _ in range(_PLACEMENT_TRIES):
        text = _draw_word(rng)
        font = faces[int(rng.integers(len(faces)))].at(int(rng.integers(20, 44)))
        draw_ink, outline = _bend(rng, _render(text, font), size)
        area = np.zeros_like(taken)
        fill(area, outline, 1)
        if outline.min() < 0 or outline.max() > size or (area & taken).any():
            continue
        ink = draw_ink()
        cv2.max(taken, cv2.dilate(area, np.ones((9, 9), np.uint8)), taken)
        is_on_light = scene[area > 0].mean() > 127
        colour = rng.uniform(0, 70, 3) + (0 if is_on_light else 185)
        scene += (colour - scene) * (ink[..., None] / 255)
        words.append(Word(text, outline))
    scene += rng.normal(0, rng.uniform(0, 6), scene.shape)
    return scene.clip(0, 255).astype(np.uint8), words


def draw_background(rng: np.random.Generator, size: int) -> np.ndarray:
    """Soft colours under lines and rings, so that not every edge is text."""
    colours = rng.uniform(40, 215, 3) + rng.normal(0, 25, (4, 4, 3))
    scene = cv2.resize(colours.astype(np.float32), (size, size), interpolation=cv2.INTER_CUBIC)
    for _ in range(rng.integers(2, 6)):
        start, end = rng.integers(0, size, (2, 2)).tolist()
        cv2.line(scene, start, end, rng.uniform(0, 255, 3).tolist(), int(rng.integers(1, 4)))
        cv2.circle(scene, end, int(rng.integers(5, 60)), rng.uniform(0, 255, 3).tolist(), 2)
    return cv2.GaussianBlur(scene, (3, 3), 0)


def _draw_word(rng: np.random.Generator) -> str:
    letters = ''.join(rng.choice(list(string.ascii_lowercase), rng.integers(3, 11)))
    return letters.upper() if rng.random() < 0.5 else letters.title()


def _render(text: str, font: Font, margin: int = 2) -> np.ndarray:
    left, top, right, bottom = font.getbbox(text)
    strip = Image.new('L', (int(right - left) + 2 * margin, int(bottom - top) + 2 * margin))
    ImageDraw.Draw(strip).text((margin - left, margin - top), text, fill=255, font=font)
    return np.asarray(strip)


def _bend(
    rng: np.random.Generator, strip: np.ndarray, size: int
) -> tuple[Callable[[], np.ndarray], np.ndarray]:
    """Lay the strip along a random arc; return what draws its ink, and its outline."""
    height, width = strip.shape
    # Signed: a negative radius bends the other way. Points are complex numbers, x + iy.
    radius = rng.choice([-1, 1]) * max(width / rng.uniform(0.05, 2.2), 2 * height)
    up = -1j * np.exp(1j * rng.uniform(-0.6, 0.6))
    centre = complex(*rng.uniform(0.1 * size, 0.9 * size, 2)) - radius * up

    turns = np.exp(1j * np.linspace(-width / 2, width / 2, _POINTS_A_SIDE) / radius)
    sides = np.r_[(radius + height / 2) * turns, (radius - height / 2) * turns[::-1]]
    outline = centre + up * sides

    def draw_ink() -> np.ndarray:
        pixels = np.arange(0.5, size)
        polar = ((pixels + 1j * pixels[:, None] - centre) / (up * radius)).astype(np.complex64)
        x = width / 2 + np.angle(polar) * float(radius) - 0.5
        y = height / 2 - (np.abs(polar) - 1) * float(radius) - 0.5
        return cv2.remap(strip, x, y, cv2.INTER_LINEAR)

    return draw_ink, np.c_[outline.real, outline.imag]
