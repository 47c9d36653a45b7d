import numpy as np
import pytest
from helpers import box, iou, shape_of
from hypothesis import given
from hypothesis import strategies as st
from shapes import arcs, scribbles

from dbnetpp_plugin.geometry.implied_lines import imply_lines
from dbnetpp_plugin.geometry.ribbons import as_ribbon, polygon_of


def implied(*polygons, ignored=None):
    outlines = [np.reshape(polygon, (-1, 2)) for polygon in polygons]
    return imply_lines(outlines, ignored or [False] * len(polygons))


def on_a_circle(start, end):
    spokes = np.exp(1j * np.radians(np.linspace(start, end, 4)))
    return polygon_of(150 + 150j + 110 * spokes, 150 + 150j + 90 * spokes)


def test_close_words_join_and_far_ones_and_other_rows_do_not():
    found = implied(box(70, 0, 40, 20), box(0, 0, 60, 20), box(200, 0, 40, 20), box(0, 22, 60, 20))
    expected = [box(0, 0, 110, 20), box(200, 0, 40, 20), box(0, 22, 60, 20)]
    np.testing.assert_allclose(np.reshape(found.lines, (3, 8)), expected, atol=0.01)
    assert found.ordered and not found.doubtful


@pytest.mark.parametrize(
    ('second', 'ignored'),
    [(box(90, 0, 40, 20), False), (box(65, 5, 40, 10), False), (box(65, 0, 40, 20), True)],
    ids=['a wide gap', 'another height', "don't-care"],
)
def test_a_doubtful_gap_is_dont_care(second, ignored):
    found = implied(box(0, 0, 60, 20), second, ignored=[False, ignored])
    assert len(found.lines) == 2 - ignored
    assert shape_of(*found.doubtful).contains(shape_of(box(58, 8, 9, 4)))


def test_words_on_an_arc_are_one_line_whose_steep_ends_tell_no_direction():
    words = [on_a_circle(start, start + 52) for start in (180, 240, 300)]
    found = implied(*words)
    assert shape_of(*found.lines).area == pytest.approx(np.radians(172) * 100 * 20, rel=0.05)
    assert not found.ordered


@pytest.mark.parametrize('width', [12, 60])
@pytest.mark.parametrize('first', range(4))
@pytest.mark.parametrize('step', [1, -1])
def test_words_read_from_the_left_wherever_their_points_start(width, first, step):
    word = box(0, 0, width, 20).reshape(4, 2)
    np.testing.assert_equal(implied(np.roll(word, first, axis=0)[::step]).words, [word])


@given(arcs(canvas=200), st.integers(0, 15))
def test_an_outline_keeps_its_shape_as_a_ribbon(polygon, first):
    assert iou(as_ribbon(np.roll(polygon.reshape(-1, 2), first, axis=0)), polygon) > 0.8


@given(st.lists(scribbles(), max_size=4))
def test_survives_any_polygons(polygons):
    found = implied(*polygons)
    assert len(found.words) == len(polygons)
    assert all(np.isfinite(line).all() for line in found.lines + found.doubtful)
