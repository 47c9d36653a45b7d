"""Signs and lettering seen in perspective, on photos or on clutter."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ...geometry.polygons import as_points, fill
from .curved_words import draw_background
from .fonts import Face, pick_face
from .scanning import degrade, smooth_noise
from .words import Sheet, Word, random_case, random_word, rectangle, width_of

_PLACEMENT_TRIES = 24
_DRAWN_SIZE = 40
_SEEN_SIZES = (13, 64)


def draw_signs(
    rng: np.random.Generator,
    faces: Sequence[Face],
    size: int,
    photos: Sequence[tuple[Path, list[dict[str, Any]]]] = (),
) -> tuple[np.ndarray, list[Word]]:
    """`photos` are files with their labels, which are kept."""
    if photos:
        scene, words = _crop_photo(rng, *photos[int(rng.integers(len(photos)))], size)
    else:
        scene, words = draw_background(rng, size), []
    taken = np.zeros((size, size), np.uint8)
    for word in words:
        fill(taken, word.outline, 1)
    for _ in range(_PLACEMENT_TRIES):
        sign = _letter(rng, faces)
        corners = rectangle(0, 0, *sign.image.size)
        seen = _place(rng, corners, size)
        area = np.zeros_like(taken)
        fill(area, seen, 1)
        if seen.min() < 0 or seen.max() > size or (area & taken).any():
            continue
        taken |= area
        view = cv2.getPerspectiveTransform(corners, seen)
        _paint(rng, scene, area, np.asarray(sign.image), view)
        words += [
            word._replace(outline=cv2.perspectiveTransform(word.outline[None], view)[0])
            for word in sign.words
        ]
    return degrade(rng, scene * (1 + 0.1 * smooth_noise(rng, size, 5)[..., None]), 1.3), words


def _crop_photo(
    rng: np.random.Generator, path: Path, instances: list[dict[str, Any]], size: int
) -> tuple[np.ndarray, list[Word]]:
    photo = cv2.imread(str(path), cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
    if photo is None:
        raise ValueError(f'{path} cannot be read as an image')
    side = int(min(photo.shape[:2]) * rng.uniform(0.6, 1))
    top, left = (rng.integers(length - side + 1) for length in photo.shape[:2])
    crop = photo[top : top + side, left : left + side, ::-1]
    words = [
        Word('', (as_points(text['polygon']) - (left, top)) * size / side, text['ignore'])
        for text in instances
    ]
    visible = [w for w in words if (w.outline.max(0) > 0).all() and (w.outline.min(0) < size).all()]
    return cv2.resize(crop, (size, size), interpolation=cv2.INTER_AREA).astype(np.float32), visible


def _letter(rng: np.random.Generator, faces: Sequence[Face]) -> Sheet:
    """A few centred lines of a few words."""
    face, case = pick_face(rng, faces), 'upper' if rng.random() < 0.4 else random_case(rng)
    tracking = _DRAWN_SIZE * rng.uniform(0.05, 0.35) * (rng.random() < 0.25)
    gap, margin = _DRAWN_SIZE * rng.uniform(0.3, 0.6) + 2 * tracking, _DRAWN_SIZE * 0.6
    lines = []
    for _ in range(rng.integers(1, 4)):
        font = face.at(_DRAWN_SIZE * rng.uniform(0.75, 1.1))
        texts = [random_word(rng, case) for _ in range(rng.choice([1, 1, 2, 2, 3]))]
        ends = np.cumsum([0, *(width_of(text, font, tracking) + gap for text in texts)])
        lines.append((font, texts, ends))
    width = max(ends[-1] for *_, ends in lines) - gap + 2 * margin
    pitch = _DRAWN_SIZE * rng.uniform(1.05, 1.4)
    sign = Sheet(int(width), int(pitch * len(lines) + 1.3 * margin))
    for row, (font, texts, ends) in enumerate(lines, 1):
        for text, x in zip(texts, ends + (width - ends[-1] + gap) / 2, strict=False):
            sign.write(text, font, x, margin / 3 + row * pitch, tracking=tracking)
    return sign


def _place(rng: np.random.Generator, corners: np.ndarray, size: int) -> np.ndarray:
    x, y = (corners - corners.mean(axis=0)).T
    depth = 1 + rng.uniform(-0.2, 0.2) * x / x.max()
    points = (x * rng.uniform(0.5, 1.15) + 1j * (y + x * rng.normal(0, 0.12))) / depth
    angle = rng.uniform(-1.7, 1.7) if rng.random() < 0.25 else rng.normal(0, 0.1)
    points *= np.exp(rng.uniform(*np.log(_SEEN_SIZES)) + 1j * angle) / _DRAWN_SIZE
    points += complex(*rng.uniform(0.1 * size, 0.9 * size, 2))
    return np.c_[points.real, points.imag].astype(np.float32)


def _paint(
    rng: np.random.Generator, scene: np.ndarray, area: np.ndarray, ink: np.ndarray, view: np.ndarray
) -> None:
    left, top, width, height = cv2.boundingRect(area)
    window = np.s_[top : top + height, left : left + width]
    patch, inside = scene[window], area[window] > 0
    # Drawn at twice the size, so that thin strokes survive.
    to_window = np.array([[2, 0, -2 * left], [0, 2, -2 * top], [0, 0, 1]]) @ view
    large = cv2.warpPerspective(ink, to_window, (2 * width, 2 * height))
    cover = cv2.resize(large, (width, height), interpolation=cv2.INTER_AREA)[..., None] / 255
    if rng.random() < 0.5 or patch[inside].std(axis=0).mean() > 30:
        colour = rng.uniform(20, 235) + rng.normal(0, 30, 3)
        patch[inside] += rng.uniform(0.75, 1) * (colour - patch[inside])
    ground = patch[inside].mean()
    colour = ground + rng.uniform(60, 170) * (1 if ground < 128 else -1) + rng.normal(0, 25, 3)
    patch += (colour.clip(0, 255) - patch) * cover
