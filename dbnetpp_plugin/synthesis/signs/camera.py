"""What lies between a scene and its photo: obstacles, light, the lens and the sensor."""

import cv2
import numpy as np

from ..chance import log_uniform
from .colours import as_mask, field, random_colour
from .painting import blend


def obstruct(rng: np.random.Generator, scene: np.ndarray) -> np.ndarray:
    """Draw wires, poles or twigs in front of the scene, and return their mask."""
    mask, size = np.zeros(scene.shape[:2], np.uint8), len(scene)
    for _ in range(rng.integers(1, 5)):
        steps = rng.normal(0, size / 8, 2) + rng.normal(0, size / 40 * rng.integers(2), (8, 2))
        path = steps.cumsum(axis=0)
        path += rng.uniform(0, size, 2) - path[4]
        stroke = int(log_uniform(rng, 1, 8))
        cv2.polylines(mask, [path.astype(np.int32)], False, (255,), stroke, cv2.LINE_AA)
    blend(scene, mask, 0.6 * random_colour(rng))
    return mask


def defocus(rng: np.random.Generator, image: np.ndarray, sigma: float) -> np.ndarray:
    """Blur by about `sigma` pixels, evenly or along a movement of the camera."""
    if sigma < 0.7 or rng.random() < 0.6:
        return cv2.GaussianBlur(image, (0, 0), max(sigma, 0.1))
    reach = round(1.6 * sigma)
    angle = rng.normal(0, 0.9)
    end = np.rint(reach * np.array([np.cos(angle), np.sin(angle)])).astype(int)
    kernel = np.zeros((2 * reach + 1,) * 2, np.float32)
    cv2.line(kernel, (reach - end).tolist(), (reach + end).tolist(), (1,))
    return cv2.filter2D(cv2.GaussianBlur(image, (3, 3), 0.6), -1, kernel / kernel.sum())


def photograph(rng: np.random.Generator, scene: np.ndarray, blur: float) -> np.ndarray:
    """Light and capture the photo and the added signs together, so that they match."""
    shape, size = scene.shape[:2], max(scene.shape)
    if rng.random() < 0.45:
        # Shadows have sharp or soft edges.
        shade = field(rng, shape, size * log_uniform(rng, 0.1, 0.8)) * log_uniform(rng, 0.3, 8)
        blend(scene, as_mask(shade + 0.2), np.zeros(3), rng.uniform(0.1, 0.4))
    if rng.random() < 0.25:
        glare = as_mask(0.6 * field(rng, shape, size * log_uniform(rng, 0.1, 0.5)) - 0.2)
        blend(scene, glare, np.full(3, 255.0), rng.uniform(0.2, 0.5))
    gains = rng.uniform(0.9, 1.2) * rng.normal(1, 0.03, 3)
    scene = defocus(rng, cv2.transform(scene, np.diag(gains)), blur)
    if rng.random() < 0.2:
        scene = cv2.addWeighted(scene, 1.7, cv2.blur(scene, (3, 3)), -0.7, 0)
    if rng.random() < 0.7:
        cells = (np.array(shape) / rng.uniform(1, 2.5)).astype(int)
        grain = cv2.resize(rng.integers(256, size=cells, dtype=np.uint8), shape[::-1])
        noise, strength = cv2.cvtColor(grain, cv2.COLOR_GRAY2RGB), log_uniform(rng, 0.02, 0.1)
        scene = cv2.addWeighted(scene, 1, noise, strength, -128 * strength)
    if rng.random() < 0.4:
        encoded = cv2.imencode('.jpg', scene, [cv2.IMWRITE_JPEG_QUALITY, int(rng.uniform(35, 85))])
        scene = np.asarray(cv2.imdecode(encoded[1], cv2.IMREAD_COLOR))
    return scene
