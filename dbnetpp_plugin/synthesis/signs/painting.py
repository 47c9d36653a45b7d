"""Painting marks on a scene: colours, fills, outlines, shadows, relief, glow and wear."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..chance import log_uniform, weighted
from .colours import LUMA, as_mask, contrasting, field, random_colour
from .marks import Mark, shift_by

_EFFECTS = dict(plain=52, outline=11, shadow=9, extruded=8, bevel=6, embossed=4, glow=7, hollow=3)
_FILLS = dict(flat=70, gradient=14, mottled=9, worn=7)
_BLACK, _WHITE = np.zeros(3), np.full(3, 255.0)


@dataclass(frozen=True)
class Finish:
    """`depth` is the reach of the effect, and `light` its direction, both in font sizes."""

    colour: np.ndarray
    accent: np.ndarray
    effect: str
    fill: str
    contrast: float
    is_faint: bool
    depth: float
    light: np.ndarray


def random_finish(rng: np.random.Generator) -> Finish:
    angle = rng.normal(1, 1.2)
    return Finish(
        random_colour(rng),
        random_colour(rng),
        weighted(rng, _EFFECTS),
        weighted(rng, _FILLS),
        rng.uniform(70, 170),
        rng.random() < 0.1,
        rng.uniform(0.025, 0.07),
        np.array([np.cos(angle), np.sin(angle)]),
    )


def blend(image: np.ndarray, mask: np.ndarray, paint: np.ndarray, opacity: float = 1) -> None:
    """Lay a colour or a picture over `image`, in place; bytes are much faster here than floats."""
    cover = cv2.cvtColor(cv2.convertScaleAbs(mask, alpha=opacity), cv2.COLOR_GRAY2RGB)
    paint = solid(paint, mask.shape) if paint.ndim == 1 else paint
    kept = cv2.multiply(image, cv2.bitwise_not(cover), scale=1 / 255)
    image[:] = cv2.add(kept, cv2.multiply(paint, cover, scale=1 / 255))


def solid(colour: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return cv2.repeat(np.full((1, shape[1], 3), colour.clip(0, 255), np.uint8), shape[0], 1)


def window_of(scene: np.ndarray, mark: Mark, margin: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """The part of the scene round a mark, and the mark's mask at that size."""
    left, top = max(mark.left - margin, 0), max(mark.top - margin, 0)
    window = scene[top : max(mark.box[3] + margin, 0), left : max(mark.box[2] + margin, 0)]
    x, y = left - mark.left + margin, top - mark.top + margin
    mask = cv2.copyMakeBorder(mark.mask, margin, margin, margin, margin, cv2.BORDER_CONSTANT)
    return window, mask[y : y + window.shape[0], x : x + window.shape[1]]


def paint_panel(rng: np.random.Generator, scene: np.ndarray, mark: Mark, photo: np.ndarray) -> None:
    """An unevenly lit board that may show a faint picture, and casts a shadow."""
    window, mask = window_of(scene, mark, 6)
    if not mask.any():
        return
    # It takes on the colour and strength of the light around it.
    ambient = np.array(cv2.mean(window)[:3])
    colour = random_colour(rng) * (ambient / 255 + 0.25).clip(max=1) ** rng.uniform(0, 0.5)
    board = solid(colour, mask.shape)
    shade = as_mask(0.4 + 0.3 * field(rng, mask.shape, max(mask.shape) * rng.uniform(0.3, 1.5)))
    blend(board, shade, _WHITE if rng.random() < 0.4 else _BLACK, rng.uniform(0.03, 0.35))
    if rng.random() < 0.4:
        top, left = (rng.integers(length // 2 + 1) for length in photo.shape[:2])
        picture = cv2.resize(photo[top:, left:], mask.shape[::-1])
        share = rng.uniform(0.05, 0.3)
        board = cv2.addWeighted(board, 1 - share, picture, share, 0)
    if rng.random() < 0.5:
        blend(window, _blurred(_moved(mask, rng.uniform(-3, 4, 2)), 1.5), _BLACK, 0.5)
    blend(window, mask, board, 1 if rng.random() < 0.85 else 0.8)


def paint_ink(rng: np.random.Generator, scene: np.ndarray, mark: Mark, finish: Finish) -> None:
    """The colours are adapted to what lies beneath, so that the mark can always be read."""
    size = mark.size
    window, mask = window_of(
        scene, mark, 2 + int(size * (0.4 if finish.effect == 'glow' else 0.15))
    )
    if not mask.any():
        return
    beneath = cv2.cvtColor(window, cv2.COLOR_RGB2GRAY)[mask > mask.max() // 2][::3]
    ground, effect = float(beneath.mean()), finish.effect
    if (effect in ('hollow', 'embossed') and size < 30) or (effect == 'glow' and ground > 140):
        effect = 'plain'
    colour = contrasting(finish.colour, ground, finish.contrast)
    if finish.is_faint or effect == 'embossed':
        base = np.array(cv2.mean(window, mask)[:3])
        faintest = min(finish.contrast / 6 + 550 / size, 70)
        colour = base + (colour - base) * min(faintest / max(abs(colour @ LUMA - ground), 1), 1)
    if effect == 'glow':
        colour = contrasting(finish.colour, 0, min(ground + 140, 250))
    luma = float(colour @ LUMA)
    if (abs(beneath - luma) < 18).mean() > 0.12:
        effect = 'outline'

    depth = max(finish.depth * size, 0.8)
    offset, accent = finish.light * depth, contrasting(finish.accent, luma, 90)
    match effect:
        case 'outline':
            blend(window, _grown(mask, depth), accent)
        case 'hollow':
            mask = cv2.subtract(_grown(mask, 0.7 * depth), mask)
        case 'shadow':
            shadow = _blurred(_moved(mask, 1.5 * offset), depth * rng.uniform(0.1, 1))
            blend(window, shadow, _BLACK, 0.7 if luma > 70 else 0.3)
        case 'extruded':
            sides = np.maximum.reduce([_moved(mask, offset * step) for step in (0.5, 1, 1.5)])
            blend(window, sides, 0.4 * colour if luma > 110 else accent)
        case 'glow':
            halo = cv2.convertScaleAbs(_blurred(mask, 2.5 * depth), alpha=1.6)
            blend(window, halo, contrasting(finish.accent, luma, 60), 0.75)
    _fill(rng, window, mask, colour, size, finish)
    if effect in ('bevel', 'embossed'):
        for side, tone in ((0.6, _WHITE), (-0.6, _BLACK)):
            blend(window, cv2.subtract(mask, _moved(mask, side * offset)), tone, 0.5)


def _fill(
    rng: np.random.Generator,
    window: np.ndarray,
    mask: np.ndarray,
    colour: np.ndarray,
    size: float,
    finish: Finish,
) -> None:
    if size < 22:
        # Thin strokes would fade away.
        mask = cv2.convertScaleAbs(mask, alpha=max(255 / int(mask.max()), 1.15))
    elif finish.fill == 'worn' and not finish.is_faint:
        wear = field(rng, mask.shape, size * log_uniform(rng, 0.02, 0.12))
        mask = cv2.multiply(mask, as_mask(wear + rng.uniform(1.1, 1.8)), scale=1 / 255)
    paint = solid(colour, mask.shape)
    if finish.fill in ('gradient', 'mottled') and not finish.is_faint:
        grain = size * (1.2 if finish.fill == 'gradient' else log_uniform(rng, 0.03, 0.3))
        tint = finish.accent + 0.75 * (colour - finish.accent) @ LUMA
        blend(paint, as_mask(0.4 + 0.4 * field(rng, mask.shape, grain)), tint)
    blend(window, mask, paint)


def dotted(rng: np.random.Generator, mark: Mark) -> Mark:
    """A mark as an LED display shows it."""
    pitch = max(round(mark.size / rng.uniform(11, 16)), 3)
    cells = mark.width // pitch + 1, mark.height // pitch + 1
    lit = cv2.resize(mark.mask, cells, interpolation=cv2.INTER_AREA) > 60
    squares = (np.arange(pitch) - (pitch - 1) / 2) ** 2
    dot = as_mask(0.5 * pitch + 0.3 - np.sqrt(squares + squares[:, None]))
    return replace(mark, mask=cv2.resize(np.kron(lit, dot), (mark.width, mark.height)))


def _moved(mask: np.ndarray, offset: np.ndarray) -> np.ndarray:
    return cv2.warpAffine(mask, shift_by(*offset)[:2], mask.shape[::-1])


def _blurred(mask: np.ndarray, sigma: float) -> np.ndarray:
    if sigma < 2:
        return cv2.GaussianBlur(mask, (0, 0), sigma)
    box = (2 * round(1.2 * sigma) + 1,) * 2
    return cv2.blur(cv2.blur(mask, box), box)


def _grown(mask: np.ndarray, reach: float) -> np.ndarray:
    side = 2 * max(round(reach), 1) + 1
    shape = cv2.MORPH_ELLIPSE if side < 12 else cv2.MORPH_RECT
    return cv2.dilate(mask, cv2.getStructuringElement(shape, (side, side)))
