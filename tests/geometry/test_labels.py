import numpy as np
import pytest
import shapely
from helpers import box, build, sample_with, shape_of
from hypothesis import given
from hypothesis import strategies as st
from shapes import arcs, scribbles

from dbnetpp_plugin.geometry.labels import SMALLNESS, LabelSettings, draw_labels


def draw(*polygons, size=(100, 100), ignored=None, **settings):
    return draw_labels(
        size, polygons, ignored or [False] * len(polygons), LabelSettings(**settings)
    )[:SMALLNESS]


def pixel_centres(size):
    return shapely.points(*np.meshgrid(np.arange(size[1]) + 0.5, np.arange(size[0]) + 0.5))


@given(arcs(canvas=120))
def test_maps_follow_the_exact_distance_to_the_outline(polygon):
    kernel, _, border, border_mask = draw(polygon, size=(90, 110), min_sidelength=0)
    shape, centres = shape_of(polygon), pixel_centres((90, 110))
    offset = shape.area * (1 - 0.4**2) / shape.length
    distance, inside = shapely.distance(shape.exterior, centres), shapely.contains(shape, centres)
    is_clear = abs(distance - offset) > 0.01
    assert (kernel == (inside & (distance > offset)))[is_clear].all()
    assert (border_mask == (inside | (distance < offset)))[is_clear].all()
    assert abs(border / 255 - (1 - distance / offset).clip(0)).max() < 0.003


@given(st.lists(scribbles(), max_size=4))
def test_any_polygons_are_drawn_and_left_as_they_were(polygons):
    before = [polygon.copy() for polygon in polygons]
    kernel, mask, _, coverage = draw(*polygons)
    border_mask = coverage.clip(max=1)
    assert coverage.max() <= len(polygons)
    assert max(kernel.max(), mask.max()) <= 1
    assert (kernel <= border_mask).all()
    np.testing.assert_equal(polygons, before)


def test_agrees_with_mmocr_but_for_its_rounding():
    polygons = [box(20, 30, 200, 50), [40, 120, 150, 100, 260, 130, 250, 170, 150, 140, 50, 160]]
    ours, theirs = (
        build(kind).get_targets([sample_with(polygons, (200, 300))])
        for kind in ('DBPlusLoss', 'DBModuleLoss')
    )
    for our_map, mmocr_map in zip(ours, theirs, strict=True):
        assert (our_map.shape, our_map.dtype) == (mmocr_map.shape, mmocr_map.dtype)
        assert (our_map - mmocr_map).abs().mean() < 0.015


def test_no_part_of_two_lobes_on_a_neck_is_background():
    lobes = shapely.union_all([shape_of(box(x, 20, 60, 60)) for x in (10, 130)])
    outline = (lobes | shape_of(box(70, 47, 60, 6))).exterior.coords[:-1]
    kernel, mask, _, _ = draw(np.ravel(outline), size=(100, 200))
    assert kernel[50, 40] and kernel[50, 160]
    assert not mask[50, 100]


def test_a_label_outside_the_canvas_is_skipped():
    np.testing.assert_equal(draw(box(160, 40, 40, 20)), draw())


def test_a_label_across_the_border_keeps_its_true_kernel():
    np.testing.assert_equal(
        draw(box(-30, 20, 90, 30)), draw(box(0, 20, 90, 30), size=(100, 130))[..., 30:]
    )


@pytest.mark.parametrize(
    'polygon',
    [
        [10, 10, 70, 10, 10, 40, 70, 40],
        [10, 10, 10, 10, 70, 10, 70, 10, 70, 40, 10, 40, 10, 10],
        [10, 10, 70, 10, 70, 40, 70, 45, 70, 40, 10, 40],
        [10, 40, 70, 40, 70, 10, 10, 10],
    ],
    ids=['Z order', 'repeated points', 'a spike', 'anticlockwise'],
)
def test_an_untidy_rectangle_gives_the_tidy_ones_labels(polygon):
    np.testing.assert_allclose(draw(polygon), draw(box(10, 10, 60, 30)), atol=1)


@pytest.mark.parametrize(
    'polygon',
    [
        [30, 30],
        [20, 30, 60, 30],
        [10, 30, 30, 30, 60, 30],
        [10, 10, 50, 50, 70, 30, 50, 10, 10, 50],
        [30, 30, 60, 30, np.nan, 50, 30, 50],
        box(20, 28, 50, 5),
    ],
    ids=['one point', 'two points', 'a line', 'two equal loops', 'NaN', 'too thin'],
)
def test_a_label_beyond_use_becomes_dont_care(polygon):
    kernel, mask, _, border_mask = draw(polygon)
    assert not kernel.any() and not border_mask.any()
    assert not mask[29:31, 29:31].all()


def test_dont_care_text_is_masked_out():
    kernel, mask, _, _ = draw(box(10, 10, 60, 30), ignored=[True])
    assert not kernel.any()
    assert not mask[10:40, 10:70].any() and mask[42:].all()


def test_settings_take_effect():
    assert draw(box(20, 28, 50, 5), min_sidelength=4)[0].any()
    assert draw(box(10, 10, 80, 80), shrink_ratio=0.8)[0].sum() == 66**2
    with pytest.raises(ValueError, match=r'got 1\.5'):
        LabelSettings(shrink_ratio=1.5)
