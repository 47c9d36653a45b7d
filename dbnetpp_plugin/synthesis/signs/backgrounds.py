"""Backgrounds without text: photos with theirs painted out, and drawn surfaces."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ...geometry.polygons import as_points, fill
from ..chance import log_uniform
from .colours import as_mask, field, random_colour
from .marks import polygon_of, rails_of
from .ornaments import pattern
from .painting import blend, solid

# A file and its labelled text.
Photo = tuple[Path, list[dict[str, Any]]]

_CROP_TRIES = 5
# Text is painted out at a resolution that is this much lower.
_COARSE = 4


def crop_photo(rng: np.random.Generator, photos: Sequence[Photo], size: int) -> np.ndarray:
    path, instances = photos[int(rng.integers(len(photos)))]
    photo = _read(path)
    zoom = _reduction(path)
    outlines = [as_points(text['polygon']) / zoom for text in instances]
    boxes = np.array([[*o.min(axis=0), *o.max(axis=0)] for o in outlines]).reshape(-1, 4)

    # Of a few crops, take the one with the least text.
    sides = (min(photo.shape[:2]) * rng.uniform(0.55, 1, (_CROP_TRIES, 1))).astype(int) + 1
    corners = (rng.random((_CROP_TRIES, 2)) * (photo.shape[1::-1] - sides + 1)).astype(int)
    low, high = corners[:, None], (corners + sides)[:, None]
    overlaps = (np.minimum(boxes[:, 2:], high) - np.maximum(boxes[:, :2], low)).clip(0)
    best = (overlaps.prod(axis=2).sum(axis=1) / sides[:, 0] ** 2).argmin()
    (left, top), side = corners[best], sides[best, 0]
    crop = cv2.resize(photo[top : top + side, left : left + side], (size, size))

    outlines = [(outline - (left, top)) * size / side for outline in outlines]
    # Patches where there was no text keep the others from being a cue.
    for x, y in rng.uniform(0, size, (rng.integers(3), 2)):
        height = size * log_uniform(rng, 0.01, 0.08)
        outlines.append(polygon_of(rails_of(x, y, x + height * rng.uniform(1, 6), y + height)))
    _paint_out(crop, outlines)
    return cv2.cvtColor(cv2.flip(crop, 1) if rng.random() < 0.5 else crop, cv2.COLOR_BGR2RGB)


def _reduction(path: Path) -> int:
    """Decoding a large JPEG at half its size saves most of the time."""
    return 2 if path.stat().st_size > 300_000 else 1


def _read(path: Path) -> np.ndarray:
    mode = cv2.IMREAD_REDUCED_COLOR_2 if _reduction(path) == 2 else cv2.IMREAD_COLOR
    photo = cv2.imread(str(path), mode | cv2.IMREAD_IGNORE_ORIENTATION)
    if photo is None:
        raise ValueError(f'{path} cannot be read as an image')
    return photo


def _paint_out(image: np.ndarray, outlines: list[np.ndarray]) -> None:
    """Fill the outlines, and a margin round them, with the colours next to them."""
    side = len(image) // _COARSE
    holes = np.zeros((side, side), np.uint8)
    for outline in outlines:
        points = (outline * side / len(image)).astype(np.float32)
        thickness = cv2.contourArea(points) / max(cv2.arcLength(points, True) / 2, 1)
        fill(holes, points, 255)
        cv2.polylines(holes, [points.astype(np.int32)], True, (255,), 3 + int(0.5 * thickness))
    small = cv2.resize(image, (side, side))
    known = cv2.cvtColor(small, cv2.COLOR_RGB2RGBA).astype(np.float32)
    known[holes > 0] = 0
    filled = _spread(known)
    patches = cv2.convertScaleAbs(255 * filled[..., :3] / np.maximum(filled[..., 3:], 1e-6))
    shape = image.shape[1::-1]
    blend(image, cv2.resize(cv2.blur(holes, (2, 2)), shape), cv2.resize(patches, shape))


def _spread(known: np.ndarray) -> np.ndarray:
    """Colours with their weights in a fourth channel; coarser levels count ever less."""
    if len(known) <= 2:
        return known
    return known + 0.1 * cv2.resize(_spread(cv2.pyrDown(known)), known.shape[1::-1])


def draw_surface(rng: np.random.Generator, size: int, patterns: int) -> np.ndarray:
    """A wall of paint, wood or stone, with `patterns` areas of windows, bricks and the like."""
    image = solid(random_colour(rng), (size, size))
    blend(image, as_mask(0.4 + 0.3 * field(rng, image.shape, size / 2)), random_colour(rng), 0.3)
    if rng.random() < 0.6:
        stretch = int(log_uniform(rng, 1, 30))
        grain = field(rng, (size, size // stretch + 1), log_uniform(rng, 1.5, 12))
        streaks = cv2.resize(as_mask(0.4 + 0.3 * grain), (size, size))
        streaks = streaks if rng.random() < 0.5 else cv2.transpose(streaks)
        blend(image, streaks, random_colour(rng), rng.uniform(0.1, 0.4))
    add_patterns(rng, image, patterns)
    return image


def add_patterns(rng: np.random.Generator, image: np.ndarray, count: int) -> None:
    size = len(image)
    for _ in range(count):
        width, height = (int(size * log_uniform(rng, least, 1)) + 2 for least in (0.4, 0.1))
        mask = pattern(rng, width, height, log_uniform(rng, 8, 50))
        corners = polygon_of(rails_of(0, 0, width, height))
        seen = corners + rng.uniform(-0.2, 0.2, (4, 2)) * min(width, height)
        seen += rng.uniform(-0.1, 1.1, 2) * (size - width, size - height)
        view = cv2.getPerspectiveTransform(corners, seen.astype(np.float32))
        mask = cv2.warpPerspective(mask, view, (size, size))
        blend(image, mask, random_colour(rng), rng.uniform(0.4, 1))
