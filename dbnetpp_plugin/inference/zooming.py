"""At which sizes an image is looked at, and which look each word is taken from."""

import math

import cv2
import numpy as np
import shapely

from ..geometry.instances import Instances
from ..geometry.layout import MapLayout
from ..geometry.polygons import as_shapes
from .settings import Settings

# An overview at least this fine shows the small print too.
_FINE_ENOUGH = 0.5
_MAX_ZOOM_STEP = 3.5
# Few cameras give more pixels; scanners do.
_SCAN_PIXELS = 64_000_000
_PAPER_SHARE, _PAPER_RANGE = 0.6, 12
# The heights of text, in the pixels of a look, that it finds reliably.
_LOWEST, _HIGHEST = 12, 48
_COVERED_SHARE = 0.3


def zooms_for(pixels: np.ndarray, settings: Settings, tiles: bool | None) -> list[float]:
    """Finest first. The last is the overview, at the size that the model is tested at."""
    short, long = sorted(pixels.shape[:2])
    overview = min(settings.short_side / short, settings.long_side / long, settings.max_zoom)
    if tiles is None:
        tiles = overview < _FINE_ENOUGH and (short * long > _SCAN_PIXELS or _is_paper(pixels))
    steps = math.ceil(-math.log(overview, _MAX_ZOOM_STEP)) if tiles and overview < 1 else 0
    return [overview ** (step / steps) for step in range(steps)] + [overview]


def _is_paper(pixels: np.ndarray) -> bool:
    """Whether most of it is of one shade."""
    grey = cv2.resize(pixels, (128, 128), interpolation=cv2.INTER_NEAREST).mean(axis=2)
    return bool((np.abs(grey - np.median(grey)) < _PAPER_RANGE).mean() > _PAPER_SHARE)


def resize(pixels: np.ndarray, zoom: float) -> np.ndarray:
    """Bilinear, as in testing, but by halves, so that thin strokes are not stepped over."""
    size = np.maximum(np.array(pixels.shape[1::-1]) * zoom + 0.5, 1).astype(int)
    while (size != pixels.shape[1::-1]).any():
        half = (np.array(pixels.shape[1::-1]) + 1) // 2
        pixels = cv2.resize(pixels, np.maximum(size, half).tolist())
    return pixels


def merge(
    fine: Instances, fine_zoom: float, coarse: Instances, coarse_zoom: float, layout: MapLayout
) -> Instances:
    """A coarse outline is a large word and replaces its fragments, unless small words fill it."""
    pieces, wholes = as_shapes(fine.outlines), as_shapes(coarse.outlines)
    whole, piece = shapely.STRtree(pieces).query(wholes)
    fine_levels, coarse_levels = (layout.levels_and_labels(each.maps)[0] for each in (fine, coarse))
    whole, piece = (side[coarse_levels[whole] == fine_levels[piece]] for side in (whole, piece))
    shared = shapely.area(shapely.intersection(wholes[whole], pieces[piece]))
    is_small = _heights(pieces) * fine_zoom <= _HIGHEST
    covered = np.bincount(whole, shared * is_small[piece], len(wholes))
    is_taken = covered < _COVERED_SHARE * shapely.area(wholes)
    is_taken &= _heights(wholes) * coarse_zoom >= _LOWEST
    replaced = np.bincount(piece, shared * is_taken[whole], len(pieces))
    return Instances.join([fine.where(replaced < shapely.area(pieces) / 2), coarse.where(is_taken)])


def _heights(shapes: np.ndarray) -> np.ndarray:
    """That of the rectangle with the same area and perimeter, which suits curved text too."""
    quarter = shapely.length(shapes) / 4
    return quarter - np.sqrt(np.maximum(quarter**2 - shapely.area(shapes), 0))
