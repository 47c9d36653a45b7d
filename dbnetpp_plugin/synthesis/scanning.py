"""What printers, copiers, fax machines and cameras do to an image."""

import cv2
import numpy as np

from .words import Word

# Pages are drawn this much larger, as a scan is binarised before it is reduced.
SUPERSAMPLING = 2


def scan(
    rng: np.random.Generator, ink: np.ndarray, words: list[Word]
) -> tuple[np.ndarray, list[Word]]:
    """An RGB page, slightly askew and `SUPERSAMPLING` times smaller, and its words."""
    side = len(ink)
    skew = cv2.getRotationMatrix2D((side / 2, side / 2), rng.normal(0, 0.6), 1)
    darkness: np.ndarray = cv2.warpAffine(ink, skew, (side, side)).astype(np.float32) / 255
    if rng.random() < 0.65:
        darkness = _photocopy(rng, darkness)
    size = side // SUPERSAMPLING
    method = cv2.INTER_AREA if rng.random() < 0.85 else cv2.INTER_NEAREST_EXACT
    darkness = cv2.resize(darkness, (size, size), interpolation=method)[..., None]
    paper, toner = np.full(3, 255.0), np.zeros(3)
    if rng.random() < 0.45:
        paper = (
            rng.uniform(185, 250) + rng.normal(0, 6, 3) + 8 * smooth_noise(rng, size, 3)[..., None]
        )
        toner = rng.uniform(0, 90) + rng.normal(0, 15, 3)
    if rng.random() < 0.06:
        paper, toner = toner, paper
    page = (paper + (toner - paper) * darkness).astype(np.float32)
    moved = [
        word._replace(outline=(word.outline @ skew[:, :2].T + skew[:, 2]) / SUPERSAMPLING)
        for word in words
    ]
    return degrade(rng, page, 0.7) if rng.random() < 0.5 else _as_bytes(page), moved


def _photocopy(rng: np.random.Generator, darkness: np.ndarray) -> np.ndarray:
    """Black and white, with strokes that swell or break up, and specks of dirt."""
    side = len(darkness)
    blurred = cv2.GaussianBlur(darkness, (0, 0), rng.uniform(0.5, 1.1))
    grain = rng.uniform(0.01, 0.1) * smooth_noise(rng, side, side // 2)
    level = rng.uniform(0.2, 0.48) + 0.04 * smooth_noise(rng, side, 6)
    copy = (blurred + grain * (0.4 + blurred) > level).astype(np.float32)
    for x, y in rng.integers(side, size=(int(rng.exponential(60)), 2)).tolist():
        cv2.circle(copy, (x, y), int(rng.exponential(1.2)), (1,), -1)
    if rng.random() < 0.15:
        left = rng.integers(side)
        copy[:, left : left + rng.integers(1, 4)] = rng.random((side, 1)) < 0.7
    return copy


def smooth_noise(rng: np.random.Generator, size: int, cells: int) -> np.ndarray:
    coarse = rng.standard_normal((cells, cells), np.float32)
    return cv2.resize(coarse, (size, size), interpolation=cv2.INTER_CUBIC)


def degrade(rng: np.random.Generator, image: np.ndarray, max_blur: float) -> np.ndarray:
    """Defocus and sensor noise."""
    sigma_x, sigma_y = rng.uniform(0.2, max_blur, 2)
    blurred = cv2.GaussianBlur(image, (0, 0), sigmaX=sigma_x, sigmaY=sigma_y)
    noise = rng.standard_normal((*image.shape[:2], 1), np.float32)
    return _as_bytes(blurred + rng.uniform(0, 6) * noise)


def _as_bytes(image: np.ndarray) -> np.ndarray:
    return image.clip(0, 255).astype(np.uint8)
