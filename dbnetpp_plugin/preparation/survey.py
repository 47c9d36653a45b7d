"""What a training split's labels say about its text."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely

from ..formats.base import read_json
from ..geometry.polygons import as_points, as_shapes, thicknesses_of

_MAX_IMAGES = 500
# The labels are lines if this share of their transcriptions has several words.
_PHRASE_SHARE = 0.12
# Without transcriptions: if this share is longer than words get, in heights.
_LONG_SHARE, _LONGEST_WORD = 0.15, 8


class Survey(NamedTuple):
    """The sizes are medians, in pixels.

    Attributes:
        follows_image: Whether the text's height is steadier as a share of the image's short side.
    """

    images: int
    short_side: float
    area: float
    height: float
    follows_image: bool
    are_lines: bool


def survey(labels: Path) -> Survey | None:
    """None if there is no text."""
    images = read_json(labels)['data_list']
    sizes, texts, aspects = [], [], []
    for image in images[:: 1 + len(images) // _MAX_IMAGES]:
        if real := [instance for instance in image['instances'] if not instance['ignore']]:
            shapes = as_shapes([as_points(instance['polygon']) for instance in real])
            heights, sides = thicknesses_of(shapes).clip(1), (image['width'], image['height'])
            sizes.append((min(sides), np.prod(sides), np.median(heights)))
            texts += [instance.get('text', '').strip() for instance in real]
            aspects += (shapely.area(shapes) / heights**2).tolist()
    if not sizes:
        return None
    short_sides, _, heights = np.log(sizes).T
    is_long = np.mean(np.array(aspects) > _LONGEST_WORD) > _LONG_SHARE
    # Labels that hold a class's name or a placeholder repeat it.
    is_transcribed = len({*texts}) > min(20, len(texts) / 2)
    has_phrases = is_transcribed and np.mean([' ' in text for text in texts]) > _PHRASE_SHARE
    short_side, area, height = np.median(sizes, axis=0).tolist()
    follows_image = bool(np.std(heights - short_sides) <= np.std(heights) + 0.02)
    return Survey(
        len(images), short_side, area, height, follows_image, bool(has_phrases or is_long)
    )
