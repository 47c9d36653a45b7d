"""What light, lenses and compression do to an image. Nothing here moves the text."""

import cv2
import numpy as np

from .printing import add_noise, shade, smooth_field


def light_unevenly(rng: np.random.Generator, image: np.ndarray) -> np.ndarray:
    light = rng.uniform(0.72, 1) + rng.uniform(0.02, 0.12) * smooth_field(rng, 3, 3)
    if rng.random() < 0.4:  # the shadow of a hand or a phone
        shadow = np.zeros_like(light)
        cv2.fillConvexPoly(shadow, rng.integers(-60, 190, (3, 2), np.int32), (1,))
        light *= 1 - rng.uniform(0.15, 0.45) * cv2.GaussianBlur(shadow, (0, 0), rng.uniform(0.6, 7))
    warmth = rng.normal(0.03, 0.06)
    cast = np.diag([1 + warmth, 1, 1 - 1.5 * warmth])
    return cv2.transform(shade(image, light.clip(0.35, 1)), np.c_[cast, [rng.uniform(0, 25)] * 3])


def soften(rng: np.random.Generator, image: np.ndarray, em: float) -> np.ndarray:
    """Defocus, shake or a low resolution, as far as text of size `em` stays readable."""
    shape, kind = image.shape[1::-1], rng.random()
    if kind < 0.4:
        return cv2.GaussianBlur(image, (0, 0), max(0.3, min(em, 30) * rng.uniform(0.02, 0.06)))
    if kind < 0.52 and em > 14:
        length = int(em * rng.uniform(0.1, 0.2)) | 1
        return cv2.blur(image, (length, 1) if rng.random() < 0.5 else (1, length))
    if kind < 0.72 and em > 11:
        scale = rng.uniform(max(0.4, 9 / em), 0.9)
        small = cv2.resize(
            image, [round(scale * side) for side in shape], interpolation=cv2.INTER_AREA
        )
        return cv2.resize(small, shape)
    return image


def digitise(rng: np.random.Generator, image: np.ndarray) -> np.ndarray:
    """Sharpening and sensor noise."""
    if rng.random() < 0.2:
        amount = rng.uniform(0.4, 1.2)
        image = cv2.addWeighted(image, 1 + amount, cv2.blur(image, (5, 5)), -amount, 0)
    return (
        add_noise(rng, image, rng.uniform(1, 7), rng.uniform(1, 2)) if rng.random() < 0.6 else image
    )


def compress(rng: np.random.Generator, image: np.ndarray, em: float) -> np.ndarray:
    quality = int(rng.integers(20 if em > 13 else 45, 80))
    _, data = cv2.imencode('.jpg', image, (cv2.IMWRITE_JPEG_QUALITY, quality))
    decoded = cv2.imdecode(data, cv2.IMREAD_UNCHANGED)
    assert decoded is not None
    return decoded
