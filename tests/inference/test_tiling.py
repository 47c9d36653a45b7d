import cv2
import numpy as np
import pytest
from helpers import box, same_outlines

from dbnetpp_plugin.geometry.decoding import Decoder
from dbnetpp_plugin.geometry.instances import Instances
from dbnetpp_plugin.geometry.layout import MapLayout
from dbnetpp_plugin.inference import tiling, zooming
from dbnetpp_plugin.model_info import Settings


def by_colour(pixels):
    """A network whose two maps are the red and the green channel."""
    assert max(pixels.shape) <= 1216
    return np.float32(pixels[..., :2].transpose(2, 0, 1)) / 255


def test_tiles_give_exactly_what_the_whole_map_gives():
    rng, pixels = np.random.default_rng(0), np.zeros((3300, 2300, 3), np.uint8)
    seams = rng.choice([1088, 2176], (40, 2)) + rng.integers(-60, 60, (40, 2)) * [10, 1]
    for x, y in seams.tolist():
        end = (x + int(rng.integers(20, 90)), y + int(rng.integers(-30, 30)))
        cv2.line(pixels, (x, y), end, [(255, 0, 0), (0, 255, 0)][x % 2], 7)
    pixels[300:3300, 50:70, 0] = 255
    tiled = tiling.find_text(by_colour, Decoder(), pixels, map_count=2)
    whole = Decoder()(np.float32(pixels[..., :2].transpose(2, 0, 1)) / 255)
    listed = [
        sorted(
            (index, outline.round(2).tolist())
            for index, outline in zip(f.maps, f.outlines, strict=True)
        )
        for f in (tiled, whole)
    ]
    assert listed[0] == listed[1] and len(listed[0]) > 20


@pytest.mark.parametrize(
    ('is_paper', 'side', 'tiles', 'expected'),
    [
        (False, 3200, None, [0.25]),
        (False, 3200, True, [1, 0.5, 0.25]),
        (True, 3200, None, [1, 0.5, 0.25]),
        (True, 3200, False, [0.25]),
        (True, 1000, None, [0.8]),
        (True, 20, True, [4]),
    ],
)
def test_only_large_paper_gets_a_closer_look(is_paper, side, tiles, expected):
    shades = np.uint8(np.linspace(250 * is_paper, 255, side))
    pixels = np.ascontiguousarray(np.broadcast_to(shades[:, None, None], (side, side, 3)))
    assert zooming.zooms_for(pixels, Settings(short_side=800), tiles) == pytest.approx(expected)


def instances(*boxes):
    outlines = [box(*sides).reshape(4, 2) for sides in boxes]
    return Instances(outlines, np.ones(len(boxes)), np.zeros(len(boxes), int))


def test_a_title_replaces_its_fragments_but_a_blur_does_not_replace_a_paragraph():
    title, fragment, blur = (0, 0, 900, 300), (50, 50, 60, 40), (0, 1000, 200, 100)
    paragraph = [(0, 1000 + 25 * row, 200, 20) for row in range(4)]
    merged = zooming.merge(
        instances(fragment, *paragraph), 1, instances(title, blur), 0.3, MapLayout()
    )
    assert same_outlines(merged.outlines, instances(*paragraph, title).outlines, 0.99)
