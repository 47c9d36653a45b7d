import json

import cv2
import numpy as np
import pytest
import shapely
import torch
from helpers import box, build, iou, sample_with, shape_of, shared
from hypothesis import given
from hypothesis import strategies as st
from mmocr.structures import TextDetDataSample
from shapes import arcs

from dbnetpp_plugin.geometry.labels import LabelSettings, draw_labels, is_too_small

KINDS = pytest.mark.parametrize('kind', ['poly', 'quad'])


def decode(prob, metainfo=None, postprocessor='DBPlusPostprocessor', **options):
    sample = TextDetDataSample(metainfo=metainfo or dict(scale_factor=(1, 1)))
    maps = torch.tensor(np.asarray(prob, np.float32))[None]
    return build(postprocessor, **options)(maps, [sample])[0].pred_instances


def kernels(polygons, size, **settings):
    return draw_labels(size, polygons, [False] * len(polygons), LabelSettings(**settings))[0]


def blocks(size, *boxes):
    prob = np.zeros(size, np.float32)
    for left, top, width, height in boxes:
        prob[top : top + height, left : left + width] = 0.9
    return prob


def assert_sound(polygon, height, width):
    shape = shape_of(polygon)
    assert polygon.dtype == np.float32
    assert shape.is_valid and shape.area > 0
    # With y pointing down, shapely's anticlockwise is clockwise.
    assert shape.exterior.is_ccw
    assert shapely.box(0, 0, width, height).contains(shape)


@KINDS
@pytest.mark.parametrize(('width', 'height'), [(600, 40), (40, 40), (120, 30), (900, 24)])
def test_a_shrunk_label_comes_back_at_its_size(width, height, kind):
    label = box(50, 50, width, height)
    (found,) = decode(kernels([label], (200, 1000)), text_repr_type=kind).polygons
    assert iou(found, label) > 0.8
    np.testing.assert_allclose(
        shape_of(found).centroid.coords[0], shape_of(label).centroid.coords[0], atol=0.01
    )


@given(arcs(canvas=500, heights=(30, 50), max_aspect=8))
def test_curved_labels_come_back(label):
    (found,) = decode(kernels([label], (500, 500))).polygons
    assert iou(found, label) > 0.75


@KINDS
@given(st.integers(0, 2**31), st.floats(0.5, 4), st.floats(0.2, 0.9), st.floats(0.3, 3))
def test_every_outline_of_any_map_is_sound(kind, seed, blur, share, scale):
    noise = cv2.GaussianBlur(np.random.default_rng(seed).random((70, 90)), (0, 0), blur)
    prob = noise > np.quantile(noise, share)
    height, width = round(70 * scale), round(90 * scale)
    metainfo = dict(ori_shape=(height, width), scale_factor=(90 / width, 70 / height))
    found = decode(prob, metainfo, text_repr_type=kind)
    assert found.scores.tolist() == [1] * len(found)
    for polygon in found.polygons:
        assert_sound(polygon, height, width)


def test_a_hairpin_at_the_border_keeps_its_outline():
    rng = np.random.default_rng(405)
    noise = cv2.GaussianBlur(rng.random((200, 260)), (0, 0), rng.uniform(1, 9))
    prob = abs(noise - noise.mean()) < noise.std() * rng.uniform(0.05, 0.4)
    for polygon in decode(prob).polygons:
        assert_sound(polygon, 200, 260)


def test_ctw1500s_labels_come_back():
    images = json.loads(shared('ctw1500_labels/textdet_train.json').read_text())['data_list']
    ious = []
    for image in images[::20]:
        scale = 800 / image['height']
        labels = [np.float32(instance['polygon']) * scale for instance in image['instances']]
        found = decode(kernels(labels, (800, round(image['width'] * scale)))).polygons
        # Labels leave out text that is thinner than 8 px.
        valid = [
            p for p in labels if shape_of(p).is_valid and not is_too_small(p.reshape(-1, 2), 8)
        ]
        ious += [max(iou(label, polygon) for polygon in found) for label in valid]
    assert np.mean(np.greater(ious, 0.5)) >= 0.99 and np.mean(np.greater(ious, 0.75)) >= 0.9


@KINDS
@pytest.mark.parametrize('ratio', [1.5, 3])
def test_a_number_gives_the_papers_rule(ratio, kind):
    prob = blocks((200, 400), (100, 90, 200, 20))
    options = dict(unclip_ratio=ratio, text_repr_type=kind)
    ours, theirs = (
        decode(prob, None, name, **options).polygons[0]
        for name in ('DBPlusPostprocessor', 'DBPostprocessor')
    )
    assert iou(ours, theirs + 0.5) > 0.96


@KINDS
@pytest.mark.parametrize(('width', 'height'), [(600, 8), (1000, 4), (1000, 2)])
def test_a_thin_bar_is_one_detection(width, height, kind):
    assert len(decode(blocks((100, 1100), (50, 50, width, height)), text_repr_type=kind)) == 1


def test_thousands_of_blobs_are_all_kept_unless_a_cap_is_given():
    prob = blocks(
        (960, 960), *[(16 * i + 4, 16 * j + 4, 8, 5) for i in range(60) for j in range(60)]
    )
    prob[4:9, 4:12] = 1
    assert len(decode(prob)) == 3600
    assert decode(prob, max_candidates=2).scores.tolist() == pytest.approx([1, 0.9])


def test_a_small_hole_makes_no_second_detection():
    prob = blocks((100, 200), (50, 30, 90, 30))
    whole = decode(prob).polygons[0]
    prob[40:46, 80:88] = 0
    (found,) = decode(prob).polygons
    assert iou(found, whole) > 0.95


@pytest.mark.parametrize('thickness', [8, 14, 40])
def test_a_ring_and_the_word_inside_it_are_both_found_and_kept_apart(thickness):
    prob = cv2.circle(blocks((400, 400), (170, 195, 60, 10)), (200, 200), 100, 0.9, thickness)
    word, ring = sorted(map(shape_of, decode(prob).polygons), key=lambda shape: shape.area)
    assert ring.is_valid and (ring & word).area < 0.01
    assert (ring & shapely.Point(200, 200).buffer(100).exterior).length > 0.99 * 200 * np.pi


def test_an_almost_closed_arc_is_one_valid_polygon():
    prob = cv2.ellipse(blocks((400, 400)), (200, 200), (100, 100), 0, 8, 352, 0.9, 14)
    (found,) = decode(prob).polygons
    assert_sound(found, 400, 400)
    assert not shape_of(found).contains(shapely.Point(200, 200))


def test_slivers_are_skipped_and_the_rest_kept():
    prob = blocks((100, 200), (20, 20, 60, 10), (20, 60, 80, 1), (150, 20, 1, 1))
    assert len(decode(cv2.line(prob, (120, 50), (150, 80), 0.9))) == 1


@KINDS
def test_blobs_at_the_border_stay_inside_and_apart(kind):
    prob = blocks((60, 200), (0, 0, 50, 12), (150, 0, 50, 12), (150, 48, 50, 12))
    found = decode(prob, text_repr_type=kind).polygons
    assert len(found) == 3
    for polygon in found:
        assert_sound(polygon, 60, 200)


def test_a_curved_word_as_a_quad_is_scored_on_its_own_pixels():
    prob = cv2.ellipse(
        blocks((300, 300), (140, 120, 20, 8)), (150, 150), (80, 80), 0, 180, 360, 1, 8
    )
    assert decode(prob, text_repr_type='quad').scores.tolist() == pytest.approx([1, 0.9])


def test_a_turned_square_has_four_corners_clockwise():
    prob = cv2.fillPoly(
        blocks((200, 200)), [np.int32([[100, 80], [120, 100], [100, 120], [80, 100]])], 1
    )
    (quad,) = decode(prob, text_repr_type='quad').polygons
    assert len(np.unique(quad.reshape(4, 2), axis=0)) == 4
    assert_sound(quad, 200, 200)


def test_a_quad_starts_at_its_top_left():
    (quad,) = decode(blocks((100, 200), (60, 45, 80, 10)), text_repr_type='quad').polygons
    assert quad[0] < 60 and quad[1] < 45


@pytest.mark.parametrize(
    'metainfo',
    [dict(img_shape=(64, 100)), dict(img_shape=(128, 128), ori_shape=(64, 100))],
    ids=['by the preprocessor', 'by Pad'],
)
def test_nothing_is_found_in_padding(metainfo):
    prob = blocks((128, 128), (10, 10, 40, 10), (10, 80, 40, 10), (105, 10, 20, 10))
    assert len(decode(prob, dict(metainfo, scale_factor=(1, 1)))) == 1


def test_no_drift_through_resizing():
    label = box(100, 60, 300, 80)
    scales = np.float32([0.5, 0.25] * 4)
    metainfo = dict(ori_shape=(400, 600), scale_factor=(0.5, 0.25))
    (found,) = decode(kernels([label * scales], (128, 320)), metainfo).polygons
    np.testing.assert_allclose(shape_of(found).centroid.coords[0], (250, 100), atol=0.01)
    (unscaled,) = decode(
        kernels([label * scales], (128, 320)), metainfo, rescale_fields=None
    ).polygons
    np.testing.assert_allclose(shape_of(unscaled).centroid.coords[0], (125, 25), atol=0.01)


def test_a_blank_map_is_empty_and_nan_is_an_error():
    prob = blocks((50, 50))
    assert (decode(prob).polygons, decode(prob).scores.tolist()) == ([], [])
    prob[20, 20] = np.nan
    with pytest.raises(ValueError, match=r'a\.jpg holds NaN'):
        decode(prob, dict(img_path='a.jpg'))


def test_thresholds_take_effect():
    prob = blocks((100, 200), (20, 20, 60, 10), (120, 20, 3, 2)) / 2
    assert len(decode(prob)) == 2
    assert len(decode(prob, mask_thr=0.5)) == len(decode(prob, min_text_score=0.5)) == 0
    assert len(decode(prob, text_repr_type='quad', min_text_width=8)) == 1
    arc = cv2.ellipse(blocks((300, 300)), (150, 150), (80, 80), 0, 180, 360, 1, 14)
    fine, coarse = (decode(arc, epsilon_ratio=ratio).polygons[0] for ratio in (0.001, 0.01))
    assert len(coarse) < len(fine)


def test_the_head_passes_on_the_labels_shrink_ratio():
    label = box(50, 50, 300, 40)
    head = build('DBPlusHead', in_channels=4, module_loss=dict(type='DBPlusLoss', shrink_ratio=0.7))
    prob = torch.tensor(kernels([label], (150, 400), shrink_ratio=0.7)).float()
    (sample,) = head.postprocessor(prob[None], [sample_with([], (150, 400))])
    assert iou(sample.pred_instances.polygons[0], label) > 0.9


def test_regions_can_come_from_b_with_scores_from_p():
    binary, prob = (
        torch.tensor(blocks((60, 99), (20, 20, 40, 10)))[None],
        torch.full((1, 60, 99), 0.7),
    )
    postprocessor = build('DBPlusPostprocessor', decode_from='binary')
    found = postprocessor([binary, prob], [sample_with([])])[0].pred_instances
    np.testing.assert_equal(found.polygons, decode(binary[0]).polygons)
    assert found.scores.tolist() == pytest.approx([0.7])
    with pytest.raises(ValueError, match='only DBPlusHead'):
        postprocessor(prob, [sample_with([])])


@pytest.mark.parametrize('option', ['text_repr_type', 'decode_from'])
def test_an_unknown_choice_is_named(option):
    with pytest.raises(ValueError, match=f"{option} must be .* got 'box'"):
        build('DBPlusPostprocessor', **{option: 'box'})
