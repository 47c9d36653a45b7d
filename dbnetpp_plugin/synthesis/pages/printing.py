"""What paper, printers, copiers and fax machines do to a page. Nothing here moves the text."""

from functools import cache

import cv2
import numpy as np

from .themes import MONOCHROME

_NOISE_SIDE = 1024


@cache
def _noise_tile() -> np.ndarray:
    noise = np.random.default_rng(0).normal(128, 32, (_NOISE_SIDE, _NOISE_SIDE))
    return noise.clip(0, 255).astype(np.uint8)


def noise(rng: np.random.Generator, shape: tuple[int, ...], grain: float = 1) -> np.ndarray:
    """Bytes with mean 128 and a deviation of about 32. Fresh noise would cost as much as a page."""
    height, width = shape[:2]
    rows, columns = int(height / grain) + 1, int(width / grain) + 1
    top, left = rng.integers(_NOISE_SIDE, size=2).tolist()
    tile = np.roll(_noise_tile(), (top, left), (0, 1))[:rows, :columns]
    tiled = cv2.copyMakeBorder(
        tile, 0, rows - len(tile), 0, columns - tile.shape[1], cv2.BORDER_WRAP
    )
    return tiled[:height, :width] if grain == 1 else cv2.resize(tiled, (width, height))


def add_noise(
    rng: np.random.Generator, image: np.ndarray, sigma: float, grain: float = 1
) -> np.ndarray:
    return cv2.addWeighted(
        image, 1, _like(image, noise(rng, image.shape, grain)), sigma / 32, -4 * sigma
    )


def shade(image: np.ndarray, light: np.ndarray) -> np.ndarray:
    """Multiply by `light`, from 0 to 1, which is enlarged to the image's size."""
    light = cv2.resize((255 * light.clip(0, 1)).astype(np.uint8), image.shape[1::-1])
    return cv2.multiply(image, _like(image, light), scale=1 / 255)


def _like(image: np.ndarray, grey: np.ndarray) -> np.ndarray:
    return grey if image.ndim == 2 else cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)


def smooth_field(rng: np.random.Generator, rows: int, columns: int, side: int = 128) -> np.ndarray:
    coarse = rng.standard_normal((rows, columns), np.float32)
    return cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC)


def photocopy(rng: np.random.Generator, page: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Black and white, with strokes that swell or break up, then reduced to `shape`."""
    grey = cv2.cvtColor(page, cv2.COLOR_RGB2GRAY)
    height, width = grey.shape
    if rng.random() < 0.6:  # shading comes out as dots
        is_dot = noise(rng, grey.shape, 1.5) < rng.uniform(75, 103)
        grey[(grey == MONOCHROME.panel[0]) & is_dot] = 0
    if rng.random() < 0.2:  # a fax has half as many rows
        rows = cv2.resize(grey, (width, int(height / 1.8)), interpolation=cv2.INTER_AREA)
        grey = cv2.resize(rows, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
    grey = cv2.GaussianBlur(grey, (5, 5), rng.uniform(0.4, 1))
    grey = add_noise(rng, grey, rng.uniform(4, 30), rng.uniform(1, 2))
    level = rng.uniform(115, 190) + rng.uniform(0, 14) * smooth_field(rng, 7, 5)
    levels = cv2.resize(level.clip(100, 205).astype(np.uint8), (width, height))
    copy = cv2.compare(grey, levels, cv2.CMP_GT)
    _soil(rng, copy)
    method = cv2.INTER_AREA if rng.random() < 0.75 else cv2.INTER_LINEAR
    return cv2.resize(copy, shape, interpolation=method)


def _soil(rng: np.random.Generator, copy: np.ndarray) -> None:
    """Specks, clouds of toner, streaks and the dark edge of the glass."""
    height, width = copy.shape
    specks = rng.random((int(rng.exponential(80)), 2)) * (width, height)
    for x, y in specks.astype(int).tolist():
        cv2.circle(copy, (x, y), min(int(rng.exponential(1.1)), 5), (0,), -1)
    for _ in range(rng.poisson(0.7)):
        spread = np.exp(rng.uniform(2.5, 5.5, 2))
        count = int(min(6000, spread.prod() * rng.uniform(0.05, 0.3)))
        x, y = rng.normal(rng.random(2) * (width, height), spread, (count, 2)).astype(int).T
        for shift in (0, 1):
            copy[y % height, (x + shift) % width] = 0
    for view in (copy, copy.T):
        for _ in range(rng.poisson(0.25)):
            start = rng.integers(len(view))
            view[start : start + rng.integers(1, 3), rng.random(view.shape[1]) < 0.8] = (
                0 if rng.random() < 0.6 else 255
            )
        if rng.random() < 0.15:
            view[:: rng.choice([-1, 1])][: int(len(view) * rng.uniform(0.002, 0.012))] = 0


def print_on_paper(rng: np.random.Generator, page: np.ndarray, fades: bool) -> np.ndarray:
    """Uneven ink, show-through, folds and the paper's tone. Thermal print `fades` in streaks."""
    ink = cv2.bitwise_not(page)
    if rng.random() < (0.6 if fades else 0.2):
        cover = 0.9 + rng.uniform(0.04, 0.16) * smooth_field(rng, 6, 4, 256)
        cover += rng.uniform(0, 0.16) * smooth_field(rng, 2, 150, 256) * fades
        ink = shade(ink, cover.clip(0.45, 1))
    if rng.random() < 0.35:
        grain = noise(rng, page.shape, rng.uniform(1, 2))
        strength = rng.uniform(0.5, 1.3)
        patchy = cv2.addWeighted(grain, strength, grain, 0, 235 - 128 * strength)
        ink = cv2.multiply(ink, _like(ink, patchy), scale=1 / 255)
    if rng.random() < 0.2:
        back = np.roll(cv2.flip(ink, 1), rng.integers(5, 200), axis=0)
        ink = cv2.addWeighted(ink, 1, cv2.blur(back, (4, 4)), rng.uniform(0.03, 0.11), 0)
    page = cv2.bitwise_not(ink)
    if rng.random() < 0.35:
        page = shade(page, _creases(rng))
    if rng.random() < 0.7:
        tone = rng.uniform(0.84, 1) - rng.uniform(0, 0.12) * rng.random(3) * (0.4, 0.6, 1.4)
        page = cv2.transform(page, np.diag(tone))
    return page


def _creases(rng: np.random.Generator) -> np.ndarray:
    """The light on paper that was folded a few times, or crumpled."""
    y, x = np.mgrid[0:1:256j, 0:1:256j].astype(np.float32)
    light, is_crumpled = np.ones_like(x), rng.random() < 0.4
    for _ in range(rng.integers(5, 12) if is_crumpled else rng.integers(1, 4)):
        angle = (
            rng.uniform(0, np.pi) if is_crumpled else rng.normal(rng.integers(2) * np.pi / 2, 0.03)
        )
        distance = (x - rng.random()) * float(np.sin(angle)) + (y - rng.random()) * float(
            np.cos(angle)
        )
        light -= rng.uniform(0.03, 0.13) * (distance > 0) / (1 + rng.uniform(8, 90) * abs(distance))
    return light
