"""Hits, misses and false alarms, drawn for `mim test --show-dir` and for `dbnetpp eval`."""

from collections.abc import Sequence

import numpy as np

from ..geometry.drawing import stroke_around, with_key_below
from ..geometry.polygons import as_points, as_shapes, thicknesses_of
from .overlaps import Overlaps
from .protocols import Credit

# RGB, and apart in brightness too.
COLOURS = {
    'hit': (0, 230, 0),
    'miss': (255, 40, 40),
    'false alarm': (255, 200, 0),
    'ignored': (150, 150, 150),
}
# An outline gains a pixel of width with this much of the picture's side, and of the text's height.
_SIDE_PER_WIDTH, _HEIGHT_PER_WIDTH = 800, 10

type Verdicts = dict[str, list[np.ndarray]]


def verdicts_of(
    overlaps: Overlaps,
    credit: Credit,
    labels: Sequence[np.ndarray],
    detections: Sequence[np.ndarray],
) -> Verdicts:
    """The outlines to draw in each of `COLOURS`."""
    chosen = {
        'hit': (detections, credit.detections > 0),
        'miss': (labels, overlaps.counted_labels & (credit.labels == 0)),
        'false alarm': (detections, overlaps.counted_detections & (credit.detections == 0)),
        'ignored': (labels, ~overlaps.counted_labels),
    }
    return {
        verdict: [as_points(polygons[index]) for index in np.flatnonzero(mask).tolist()]
        for verdict, (polygons, mask) in chosen.items()
    }


def draw_verdicts(image: np.ndarray, verdicts: Verdicts, scale: float = 1) -> np.ndarray:
    """The RGB image with the outlines, times `scale`, and a key with their counts below it."""
    picture = np.array(image, order='C')
    heights = thicknesses_of(as_shapes([each for group in verdicts.values() for each in group]))
    height = scale * np.median(heights) if len(heights) else 0
    width = 1 + int(min(max(picture.shape) / _SIDE_PER_WIDTH, height / _HEIGHT_PER_WIDTH))
    # Errors last, so that no hit covers one.
    for verdict in ('ignored', 'hit', 'false alarm', 'miss'):
        outlines = [outline * scale for outline in verdicts[verdict]]
        stroke_around(picture, outlines, COLOURS[verdict], width)
    key = {f'{verdict}: {len(verdicts[verdict])}': colour for verdict, colour in COLOURS.items()}
    return with_key_below(picture, key)
