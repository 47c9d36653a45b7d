"""Perfect maps of a model with a line branch must decode back to its labels."""

import numpy as np
import pytest
import shapely
from helpers import box, iou, perfect_maps, same_outlines, shape_of
from hypothesis import given
from hypothesis import strategies as st
from shapes import scribbles

from dbnetpp_plugin.geometry.decoding import Decoder
from dbnetpp_plugin.geometry.labels import KERNEL, KERNEL_MASK, LabelSettings, draw_labels
from dbnetpp_plugin.geometry.ribbon_decoding import Maps, decode
from dbnetpp_plugin.geometry.ribbon_labels import LINE, UNKNOWN, Lines, draw_ribbon_labels
from dbnetpp_plugin.geometry.ribbons import Ribbons, polygon_of
from dbnetpp_plugin.geometry.text_lines import arrange

SIZE = (320, 320)
SETTINGS = LabelSettings(min_sidelength=3, lines=True)


def found_in(maps, **options):
    return arrange(decode(Decoder(**options), maps), SIZE)


def paragraph(height, degrees=0):
    """Three lines that touch, each with a narrow character, a square one and a long word."""
    words, lines = [], []
    for row in range(3):
        left = 0
        for width in np.roll([0.35, 1, 6, 2.5], row) * height:
            words.append(box(left, row * height, width, height))
            left += width + 0.2 * height
        lines.append(box(0, row * height, left - 0.2 * height, height))
    turn = np.exp(1j * np.radians(degrees))

    def placed(polygon):
        points = (polygon.view(np.complex64) - (5 + 1.5j) * height) * turn + 160.3 + 160.2j
        return points.astype(np.complex64).view(np.float32)

    return [*map(placed, words)], [*map(placed, lines)]


def arc(start, end, radius=110, height=24):
    """Clockwise text has its top outside."""
    spokes, half = (
        np.exp(1j * np.radians(np.linspace(start, end, 12))),
        np.sign(end - start) * height / 2,
    )
    return polygon_of(160 + 160j + (radius + half) * spokes, 160 + 160j + (radius - half) * spokes)


@pytest.mark.parametrize('degrees', [0, 2, 15, 45, 90, 180, 250])
@pytest.mark.parametrize(('height', 'least_iou'), [(8, 0.5), (24, 0.75)])
def test_straight_text_returns_as_rectangles_in_order(height, least_iou, degrees):
    words, lines = paragraph(height, degrees)
    text = found_in(perfect_maps(SIZE, words, lines))
    assert same_outlines(text.words.outlines, words, least_iou)
    assert same_outlines(text.lines.outlines, lines, least_iou)
    assert text.line_of.tolist() == [0] * 4 + [1] * 4 + [2] * 4
    for found, word, line in zip(text.words.outlines, words, text.line_of, strict=True):
        assert np.abs(found.ravel() - word).max() < 1.5 + 0.05 * height
        along, across = np.diff(found[:3], axis=0)
        assert abs(along @ across) < 0.05
        assert shape_of(text.lines.outlines[line]).buffer(0.01).contains(shape_of(found))


@pytest.mark.parametrize('angles', [(200, 340), (160, 20), (100, 430), (-50, 70)])
def test_curved_text_keeps_its_shape_and_direction(angles):
    cuts = np.linspace(*angles, 3)
    gap = 2 * np.sign(angles[1] - angles[0])
    words, line = [arc(cuts[0], cuts[1] - gap), arc(cuts[1] + gap, cuts[2])], arc(*angles)
    maps = perfect_maps(SIZE, words, [line])
    text = found_in(maps)
    assert text.line_of.tolist() == [0, 0]
    for found, label in zip(text.words.outlines + text.lines.outlines, [*words, line], strict=True):
        assert iou(found, label) > 0.75
        assert np.abs(found[0] - label[0]).max() < 7
    assert {len(outline) for outline in found_in(maps, quads=True).lines.outlines} == {4}


def test_a_wave_and_a_closed_ring_are_followed():
    middle = np.linspace(20, 300, 20) + 1j * (160 + 20 * np.sin(np.linspace(0, 7, 20)))
    for line in (polygon_of(middle - 10j, middle + 10j), arc(0, 359.9)):
        maps = perfect_maps(SIZE, [line], [line])
        assert iou(*found_in(maps).lines.outlines, line) > 0.75


def test_a_word_without_a_line_becomes_one_and_so_does_a_line_without_words():
    word, line = box(10, 10, 60, 20), box(10, 100, 200, 20)
    text = found_in(perfect_maps(SIZE, [word], [line]))
    assert same_outlines(text.lines.outlines, [word, line]) and text.line_of.tolist() == [0, 1]
    assert not found_in(perfect_maps(SIZE, [], [])).lines.outlines
    assert same_outlines(found_in(perfect_maps(SIZE, [], [line])).words.outlines, [line])


def test_a_word_reads_as_its_line_does():
    words, lines = paragraph(24)
    mistaken = [np.roll(words[0], 2), np.roll(words[1], 4), *words[2:]]
    text = found_in(perfect_maps(SIZE, mistaken, lines))
    assert np.allclose(Ribbons(text.words.outlines).directions, 1)


@given(st.integers(0, 2**31))
def test_any_maps_give_valid_outlines_within_the_image(seed):
    rng = np.random.default_rng(seed)
    blobs = rng.random((2, 9, 11), np.float32).repeat(7, axis=1).repeat(7, axis=2) ** 3
    text = arrange(decode(Decoder(), Maps(blobs, rng.normal(1, 1, (6, 16, 20)))), (77, 63))
    for outline in text.words.outlines + text.lines.outlines:
        assert shapely.is_valid(shape_of(outline)) and shapely.is_ccw(shape_of(outline).exterior)
        assert (outline >= 0).all() and (outline <= (77, 63)).all()


def test_labels_are_close_to_dbs_for_an_ordinary_word():
    words = [box(20, 20, 70, 30), box(96, 20, 50, 30)]
    ours = draw_ribbon_labels((70, 170), words, [False] * 2, None, False, SETTINGS)
    exact = draw_labels((70, 170), words, [False] * 2, LabelSettings())
    for plane, reference in zip(ours, exact, strict=False):
        assert np.abs(plane.astype(int) - reference).mean() < 0.04 * reference.max()
    assert (ours[LINE] == UNKNOWN).all()


def test_the_smallest_words_keep_a_kernel_and_illegible_ones_are_dont_care():
    words = [box(10.5, 10.5, 1.8, 4), box(30.5, 10.5, 40, 3.2), box(10, 30, 40, 2)]
    labels = draw_ribbon_labels((40, 80), words, [False] * 3, Lines.of([], []), True, SETTINGS)
    assert labels[KERNEL, :, :20].sum() >= 3 and labels[KERNEL, :, 20:].sum() >= 70
    assert labels[KERNEL_MASK, :25].all() and not labels[KERNEL_MASK, 31, 20]
    assert labels[LINE, 31, 20] == UNKNOWN


@given(st.lists(scribbles(), max_size=4), st.booleans())
def test_any_polygons_are_drawn(polygons, ordered):
    ignored = [index == 3 for index in range(len(polygons))]
    labels = draw_ribbon_labels(
        (50, 61), polygons, ignored, Lines.of(polygons, ignored), ordered, SETTINGS
    )
    assert labels[KERNEL].max() <= 1
