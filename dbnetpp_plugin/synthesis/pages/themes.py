"""Colours that go together and keep text readable."""

import colorsys
from typing import NamedTuple

import numpy as np

from .typesetting import Colour

BLACK, WHITE = (0, 0, 0), (255, 255, 255)


class Theme(NamedTuple):
    paper: Colour
    ink: Colour
    accent: Colour
    panel: Colour  # close to the paper, so that the ink shows on it

    @property
    def muted(self) -> Colour:
        return mix(self.ink, self.paper, 0.35)

    @property
    def faint(self) -> Colour:
        return mix(self.ink, self.paper, 0.75)


MONOCHROME = Theme(WHITE, BLACK, BLACK, (232, 232, 232))


def mix(a: Colour, b: Colour, share: float) -> Colour:
    red, green, blue = (round(x + share * (y - x)) for x, y in zip(a, b, strict=True))
    return red, green, blue


def is_dark(colour: Colour) -> bool:
    return 0.3 * colour[0] + 0.59 * colour[1] + 0.11 * colour[2] < 135


def ink_on(colour: Colour) -> Colour:
    return WHITE if is_dark(colour) else BLACK


def vivid(rng: np.random.Generator) -> Colour:
    shares = colorsys.hsv_to_rgb(rng.random(), rng.uniform(0.45, 1), rng.uniform(0.6, 1))
    red, green, blue = (round(255 * share) for share in shares)
    return red, green, blue


def accent_on(rng: np.random.Generator, paper: Colour) -> Colour:
    colour = vivid(rng)
    is_alike = is_dark(colour) == is_dark(paper)
    return mix(colour, ink_on(paper), 0.45 if is_alike else 0.1)


def random_theme(rng: np.random.Generator, dark: float) -> Theme:
    """`dark` is the chance of light text on a dark page."""
    if rng.random() < dark:
        paper = mix(mix(BLACK, WHITE, rng.uniform(0, 0.18)), vivid(rng), 0.45 * rng.random() ** 3)
    else:
        paper = mix(WHITE, vivid(rng), rng.uniform(0, 0.3) * (rng.random() < 0.2))
    ink, accent = mix(ink_on(paper), paper, 0.28 * rng.random() ** 2), accent_on(rng, paper)
    panel = mix(paper, accent if rng.random() < 0.5 else ink, rng.uniform(0.05, 0.17))
    return Theme(paper, ink, accent if rng.random() < 0.75 else ink, panel)
