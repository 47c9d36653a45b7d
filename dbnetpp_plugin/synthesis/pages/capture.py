"""From a drawn page to the image that a screen, a scanner, a copier or a camera gives."""

import cv2
import numpy as np

from ..chance import one_of
from ..sample import Sample
from . import camera, printing, views
from .graphics import random_picture
from .page import Page

_QUARTER_TURN_SHARE, _ANY_ANGLE_SHARE = 0.05, 0.04
_MIN_CONTRAST = 7  # the standard deviation of the grey levels in a readable word's box


def capture(page: Page, medium: str, fades: bool = False) -> Sample:
    """`medium` is 'screen', 'scan', 'copy' or 'photo'."""
    rng, (pixels, labels), em = page.rng, page.finish(), page.em / page.zoom
    shape = round(page.bounds.width / page.zoom), round(page.bounds.height / page.zoom)
    scale = np.divide(shape, page.bounds[2:])
    labels = labels._replace(words=labels.words * scale, lines=labels.lines * scale)
    if medium == 'copy':
        pixels = printing.photocopy(rng, pixels, shape)
    elif medium != 'screen':
        pixels = printing.print_on_paper(rng, pixels, fades)
    is_faded = _contrasts(pixels, labels.words) < _MIN_CONTRAST

    view = _view(rng, shape, medium)
    if medium == 'photo':
        pixels = camera.light_unevenly(rng, view.render(pixels, random_picture(rng, *shape)))
    elif not np.allclose(view.matrix, np.eye(3)):
        ground = np.empty_like(pixels)
        ground[:] = pixels[len(pixels) // 2, 0] if rng.random() < 0.8 else rng.integers(256)
        pixels = view.render(pixels, ground)
    if medium in ('scan', 'photo'):
        pixels = camera.digitise(rng, camera.soften(rng, pixels, em))
    if rng.random() < (0.15 if medium in ('screen', 'copy') else 0.35):
        pixels = camera.compress(rng, pixels, em)
    if rng.random() < _QUARTER_TURN_SHARE:
        pixels, view = views.rotate_quarters(pixels, view, one_of(rng, (1, 2, 3)))
    return views.labelled(pixels, labels, is_faded, view)


def _view(rng: np.random.Generator, shape: tuple[int, int], medium: str) -> views.View:
    angle = rng.normal(0, dict(screen=0, scan=0.9, copy=0.6, photo=4)[medium])
    if rng.random() < _ANY_ANGLE_SHARE:
        angle = rng.uniform(-180, 180) if rng.random() < 0.5 else rng.uniform(-30, 30)
    elif medium != 'photo' and rng.random() < 0.35:
        angle = 0
    return (
        views.camera_view(rng, shape, angle) if medium == 'photo' else views.flat_view(shape, angle)
    )


def _contrasts(pixels: np.ndarray, quads: np.ndarray) -> np.ndarray:
    grey = pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    boxes = np.c_[quads.min(axis=1), quads.max(axis=1) + 1].clip(0).astype(int).tolist()
    windows = [grey[top:bottom, left:right] for left, top, right, bottom in boxes]
    return np.array([cv2.meanStdDev(window)[1].item() if window.size else 0 for window in windows])
