import cv2
import numpy as np
import pytest
from helpers import box, shape_of
from hypothesis import given
from hypothesis import strategies as st
from mmocr.registry import TRANSFORMS
from shapes import scribbles

from dbnetpp_plugin.geometry.ribbon_labels import Lines

STILL = dict(scale=(1, 1), max_angle=0, flip_prob=0, brightness=0, saturation=0)


def crop(image, polygons, ignored=None, extra=None, **options):
    results = dict(
        img=image,
        gt_polygons=polygons,
        gt_ignored=np.array(ignored or [False] * len(polygons), bool),
        **extra or {},
    )
    return TRANSFORMS.build(dict(type='RandomTextCrop', **options))(results)


@given(st.integers(0, 2**31))
def test_polygons_stay_on_their_pixels(seed):
    np.random.seed(seed)
    image = np.zeros((120, 200, 3), np.uint8)
    image[50:70, 80:120] = 200
    options = dict(size=128, scale=(1, 2), max_angle=45, text_prob=1, brightness=0)
    results = crop(image, [box(80, 50, 40, 20)], **options)
    moments, shape = cv2.moments(results['img'][..., 0]), shape_of(results['gt_polygons'][0])
    centre = np.array([moments['m10'], moments['m01']]) / moments['m00'] + 0.5
    np.testing.assert_allclose(centre, shape.centroid.coords[0], atol=0.06)
    assert moments['m00'] / 200 == pytest.approx(shape.area, rel=0.01)


@given(st.lists(scribbles(), max_size=4))
def test_survives_any_polygons(polygons):
    results = crop(np.zeros((60, 90, 3), np.uint8), polygons, size=32)
    assert (results['img'].shape, results['img'].dtype) == ((32, 32, 3), np.uint8)
    assert len(results['gt_polygons']) == len(results['gt_ignored'])


def test_crop_seeks_real_text_and_keeps_the_fields_in_step():
    extra = dict(gt_texts=['a', 'b'], gt_bboxes=np.zeros((2, 4)), gt_bboxes_labels=np.arange(2))
    polygons, image = [box(5, 5, 20, 10), box(900, 30, 20, 10)], np.zeros((64, 1000, 3), np.uint8)
    for _ in range(10):
        results = crop(image, polygons, [True, False], extra, size=64, text_prob=1, **STILL)
        assert (results['gt_texts'], results['gt_bboxes_labels'].tolist()) == (['b'], [1])
        np.testing.assert_allclose(results['gt_bboxes'], [shape_of(*results['gt_polygons']).bounds])


def test_contrast_scales_the_differences_from_the_mean():
    image = np.random.randint(60, 160, (32, 32, 3), np.uint8)
    faint = crop(image, [], size=32, **STILL, contrast=(0.5, 0.5))['img']
    np.testing.assert_allclose(faint, (image + image.mean(axis=(0, 1))) / 2, atol=0.51)


def test_hues_turn_and_grey_stays():
    image = np.full((32, 32, 3), 120, np.uint8)
    image[:16] = (90, 120, 150)
    turned = crop(image, [], size=32, **STILL, max_hue=180)['img'].astype(int)
    assert (turned[16:] == 120).all() and abs(turned[0, 0] - image[0, 0]).max() > 5
    assert np.linalg.norm(turned[0, 0] - 120) == pytest.approx(30 * 2**0.5, abs=1)


def test_stretching_changes_only_the_width():
    image, square = np.zeros((64, 64, 3), np.uint8), box(22, 22, 20, 20)
    crops = [crop(image, [square], size=64, **STILL, max_stretch=2) for _ in range(20)]
    widths, heights = np.ptp([each['gt_polygons'][0].reshape(-1, 2) for each in crops], axis=1).T
    assert 10 <= widths.min() < 15 and 25 < widths.max() <= 40 and heights == pytest.approx(20)


def test_flip_and_colour_options():
    image = np.random.randint(60, 160, (32, 32, 3), np.uint8)
    np.testing.assert_equal(crop(image, [], size=32, **STILL)['img'], image)
    flipped = crop(image, [], size=32, **dict(STILL, flip_prob=1))['img']
    np.testing.assert_equal(flipped, image[:, ::-1])
    saturated = crop(image, [], size=32, **dict(STILL, saturation=0.5))['img']
    grey = [cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) for picture in (saturated, image)]
    assert (saturated != image).any() and cv2.absdiff(*grey).max() <= 1


def test_lines_move_with_their_words_and_mirroring_hides_the_direction():
    image, near, far = np.zeros((64, 900, 3), np.uint8), box(5, 5, 20, 10), box(800, 30, 20, 10)
    extra = dict(lines=Lines.of([far, near], [True, False]), ordered=True)
    for flip_prob in (0, 1):
        options = dict(size=64, text_prob=1, flip_prob=flip_prob, scale=(1, 1))
        results = crop(image, [near], extra=extra, **options)
        np.testing.assert_allclose(results['gt_lines'].points.ravel(), *results['gt_polygons'])
        assert results['gt_lines'].ignored.tolist() == [False]
        assert results['ordered'] == (not flip_prob)
    assert crop(image, [near])['gt_lines'] is None


def test_turns_and_zoom():
    def first_edges(**options):
        image, word = np.zeros((64, 64, 3), np.uint8), box(27, 27, 10, 10)
        crops = [crop(image, [word], size=128, **STILL, **options) for _ in range(40)]
        return np.array([np.diff(each['gt_polygons'][0].view(np.complex64))[0] for each in crops])

    assert {*first_edges(quarter_turn_prob=0.75, zoom=(1, 1)).round()} == {10, 10j, -10, -10j}
    assert np.histogram(np.angle(first_edges(any_angle_prob=1)), 4, (-np.pi, np.pi))[0].all()
