"""From pixels to outlines: the scales that an image is run at, and which pass each text is from.

`TextDetector` and `mim test` both come here. All heights are in the pixels of a pass.
"""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import shapely

from ..geometry.instances import Instances
from ..geometry.polygons import as_shapes, overlapping_pairs, rescale_all, thicknesses_of
from ..geometry.ribbon_decoding import WORDS
from ..images.resizing import resize
from ..model_info import ModelInfo
from .small_print import busiest_patches
from .tiling import Predict, run_pass

# The text that a pass finds reliably, and the height that a finer pass aims for.
_LOWEST, _HIGHEST, _AIM = 9, 64, 14
# Only texts that score this well steer the passes, so the user's threshold does not.
_SURE, _LIKELY = 0.7, 0.5
# A finer pass is worth its time if this share of the words is too low, and at least this many.
_LOW_SHARE, _LOW_COUNT = 0.3, 3
# An image is enlarged to this many pixels at most, and by this factor.
_MAX_ENLARGED_PIXELS, _MAX_ENLARGING = 8_000_000, 3
# Below this scale, small print may vanish from the first pass without a trace.
_HIDES_PRINT = 0.5
_MIN_STEP, _MAX_STEP, _COARSER_STEP = 1.3, 5, 3
# Text of this height calls for a coarser pass, down to an image with this long side.
_HUGE, _MIN_SIDE = 110, 96
_COVERED_SHARE = 0.3


def find_text(
    predict: Predict, info: ModelInfo, pixels: np.ndarray, full_resolution: bool = False
) -> Instances:
    """The texts on every map, in the image's own pixels."""
    first = info.scaling.first_scale(pixels)
    overview = resize(pixels, first)
    passes = {first: _run(predict, info, overview, pixels)}
    finest = (
        1.0 if full_resolution else _finest_scale(predict, info, pixels, overview, passes[first])
    )
    if finest > first:
        steps = math.ceil(math.log(finest / first, _MAX_STEP))
        for scale in np.geomspace(first, finest, steps + 1)[1:].tolist():
            passes[scale] = _run(predict, info, resize(pixels, scale), pixels)
    scale = first
    while info.scaling.passes == 'adaptive' and _may_hide_large_text(info, passes, scale):
        scale, overview = scale / _COARSER_STEP, resize(overview, 1 / _COARSER_STEP)
        if max(overview.shape) < _MIN_SIDE:
            break
        passes[scale] = _run(predict, info, overview, pixels)
    scales = sorted(passes, reverse=True)
    found = passes[scales[0]]
    for finer, coarser in pairwise(scales):
        found = merge(found, finer, passes[coarser], coarser, info)
    return found


def _run(predict: Predict, info: ModelInfo, resized: np.ndarray, pixels: np.ndarray) -> Instances:
    found, size = run_pass(predict, info, resized), pixels.shape[1::-1]
    scales = np.divide(resized.shape[1::-1], size).tolist()
    return replace(found, outlines=rescale_all(found.outlines, scales, size))


def _sure_words(info: ModelInfo, found: Instances) -> Instances:
    return found.where((found.scores >= _SURE) & ((found.maps == WORDS) | (not info.lines)))


def _heights(found: Instances) -> np.ndarray:
    return thicknesses_of(as_shapes(found.outlines))


def _finest_scale(
    predict: Predict, info: ModelInfo, pixels: np.ndarray, overview: np.ndarray, found: Instances
) -> float:
    """The scale that the small text needs, or 0 if the first pass has served it."""
    passes, first = info.scaling.passes, info.scaling.first_scale(pixels)
    if passes == 'one' or (passes == 'large' and first >= _HIDES_PRINT):
        return 0
    words = _sure_words(info, found)
    heights = _heights(words)
    is_low = heights * first < _LOWEST
    low = heights[is_low] if is_low.sum() >= max(_LOW_COUNT, _LOW_SHARE * len(heights)) else []
    if not len(low) and first < _HIDES_PRINT:
        patches = busiest_patches(pixels, overview, words.outlines)
        heights = _heights(_sure_words(info, run_pass(predict, info, patches)))
        low = heights[heights * first < _LOWEST]
    if len(low) < 2:
        return 0
    enlarging = min(_MAX_ENLARGING, math.sqrt(_MAX_ENLARGED_PIXELS / math.prod(pixels.shape[:2])))
    scale = min(_AIM / float(np.median(low)), max(1, enlarging) if passes == 'adaptive' else 1)
    return scale if scale >= _MIN_STEP * first else 0


def _may_hide_large_text(info: ModelInfo, passes: dict[float, Instances], scale: float) -> bool:
    """Letters that are too large show as nothing at all, or as huge fragments."""
    is_empty = not any((found.scores >= _SURE).any() for found in passes.values())
    likely = passes[scale].where(passes[scale].scores >= _LIKELY)
    return is_empty or bool((_heights(likely) * scale > _HUGE).any())


def merge(
    fine: Instances, fine_scale: float, coarse: Instances, coarse_scale: float, info: ModelInfo
) -> Instances:
    """A coarse outline is a large text and replaces its fragments, unless small texts fill it."""
    pieces, wholes = as_shapes(fine.outlines), as_shapes(coarse.outlines)
    is_legible = thicknesses_of(wholes) * coarse_scale >= _LOWEST
    coarse, wholes = coarse.where(is_legible), wholes[is_legible]
    whole, piece, shared = overlapping_pairs(wholes, pieces)
    # Texts of two classes compete, but inner text and outer, or a word and a line, do not.
    per_layer = info.layout.num_classes
    shared *= coarse.maps[whole] // per_layer == fine.maps[piece] // per_layer
    is_sound = (thicknesses_of(pieces) * fine_scale <= _HIGHEST) & (fine.scores >= _SURE)
    holds = is_sound[piece] | (fine.scores[piece] > coarse.scores[whole])
    covered = np.bincount(whole, shared * holds, len(wholes))
    is_taken = covered < _COVERED_SHARE * shapely.area(wholes)
    is_better = is_taken[whole] & (coarse.scores[whole] >= np.minimum(_SURE, fine.scores[piece]))
    replaced = np.bincount(piece, shared * is_better, len(pieces))
    return Instances.join([fine.where(replaced < shapely.area(pieces) / 2), coarse.where(is_taken)])
