import cv2
import numpy as np
from helpers import box, perfect_maps, same_outlines

from dbnetpp_plugin.geometry.decoding import Decoder
from dbnetpp_plugin.geometry.instances import Instances
from dbnetpp_plugin.geometry.layout import MapLayout
from dbnetpp_plugin.geometry.ribbon_decoding import decode
from dbnetpp_plugin.inference import passes, tiling
from dbnetpp_plugin.model_info import ModelInfo


def by_colour(pixels):
    """A network whose two maps are the red and the green channel."""
    assert max(pixels.shape) <= 1216
    return [np.float32(pixels[..., :2].transpose(2, 0, 1)) / 255]


def test_tiles_give_exactly_what_the_whole_map_gives():
    rng, pixels = np.random.default_rng(0), np.zeros((3300, 2300, 3), np.uint8)
    seams = rng.choice([1088, 2176], (40, 2)) + rng.integers(-60, 60, (40, 2)) * [10, 1]
    for x, y in seams.tolist():
        end = (x + int(rng.integers(20, 90)), y + int(rng.integers(-30, 30)))
        cv2.line(pixels, (x, y), end, [(255, 0, 0), (0, 255, 0)][x % 2], 7)
    pixels[300:3300, 50:70, 0] = 255
    tiled = tiling.run_pass(by_colour, ModelInfo(layout=MapLayout(2)), pixels)
    whole = Decoder()(np.float32(pixels[..., :2].transpose(2, 0, 1)) / 255)
    listed = [
        sorted(
            (index, outline.round(2).tolist())
            for index, outline in zip(f.maps, f.outlines, strict=True)
        )
        for f in (tiled, whole)
    ]
    assert listed[0] == listed[1] and len(listed[0]) > 20


def test_tiles_give_the_lines_that_the_whole_maps_give():
    words = [box(1000, y, 200, 40).reshape(4, 2) for y in (500, 1070, 2150)]
    maps = perfect_maps((2204, 2204), words, words)
    rows, columns = np.indices((2204, 2204)) // 32

    def by_place(tile):
        top, left = 32 * tile[0, 0, :2].astype(int)
        probability = maps.probability[:, top : top + len(tile), left : left + tile.shape[1]]
        geometry = maps.geometry[:, top // 4 :, left // 4 :]
        return [
            probability[:1],
            probability[1:],
            geometry[:, : len(tile) // 4, : tile.shape[1] // 4],
        ]

    pixels = np.dstack([rows, columns, 99 * (rows % 2)]).astype(np.uint8)
    tiled = tiling.run_pass(by_place, ModelInfo(lines=True), pixels)
    by_map = tiled.take(np.argsort(tiled.maps, kind='stable'))
    assert same_outlines(by_map.outlines, decode(Decoder(), maps).outlines, 0.999)


def instances(*boxes):
    outlines = [box(*sides).reshape(4, 2) for sides in boxes]
    return Instances(outlines, np.ones(len(boxes)), np.zeros(len(boxes), int))


def test_a_title_replaces_its_fragments_but_a_blur_does_not_replace_a_paragraph():
    title, fragment, blur = (0, 0, 900, 300), (50, 50, 60, 40), (0, 1000, 200, 100)
    paragraph = [(0, 1000 + 25 * row, 200, 20) for row in range(4)]
    merged = passes.merge(
        instances(fragment, *paragraph), 1, instances(title, blur), 0.3, ModelInfo()
    )
    assert same_outlines(merged.outlines, instances(*paragraph, title).outlines, 0.99)
