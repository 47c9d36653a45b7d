import numpy as np
import pytest
import torch
from helpers import box
from hypothesis import given
from hypothesis import strategies as st
from mmocr.registry import METRICS
from shapes import scribbles


def image(labels, detections, ignored=None, scores=None):
    return dict(
        gt_instances=dict(
            polygons=labels, ignored=torch.tensor(ignored or [False] * len(labels), dtype=bool)
        ),
        pred_instances=dict(
            polygons=detections, scores=torch.tensor(scores or [0.9] * len(detections))
        ),
    )


def evaluate(*images, kind='TextDetMetric', **options):
    metric = METRICS.build(dict(type=kind, **options))
    metric.process(None, images)
    return metric.evaluate(len(images))


@pytest.fixture
def logged(monkeypatch):
    lines = []
    monkeypatch.setattr('dbnetpp_plugin.engine.metric.print_log', lambda m, *_: lines.append(m))
    return lines


# Crowded, so that labels compete for detections. The offsets keep IoUs off the thresholds.
crowded = st.builds(box, *2 * [st.integers(0, 3).map(lambda n: 4.13 * n)], *2 * [st.floats(18, 31)])


@st.composite
def images(draw):
    labels = draw(st.lists(crowded | scribbles(3), max_size=6))
    detections = draw(st.lists(crowded, max_size=6))
    ignored = [draw(st.integers(0, 5)) == 0 for _ in labels]
    return image(labels, detections, ignored, [draw(st.floats(0, 1)) for _ in detections])


@given(
    st.lists(images(), min_size=1, max_size=3),
    st.sampled_from(['vanilla', 'max_matching']),
    st.sampled_from([0.31, 0.503, 0.71]),
    st.sampled_from([0.21, 0.503]),
    st.sampled_from([dict(start=0.3, stop=0.9, step=0.1), dict(start=0.5, stop=1, step=1)]),
)
def test_equals_hmean_iou_metric(images, strategy, match_iou_thr, ignore_precision_thr, sweep):
    options = dict(
        strategy=strategy,
        match_iou_thr=match_iou_thr,
        ignore_precision_thr=ignore_precision_thr,
        pred_score_thrs=sweep,
    )
    ours, mmocrs = evaluate(*images, **options), evaluate(*images, kind='HmeanIOUMetric', **options)
    assert {key: ours[key] for key in mmocrs} == pytest.approx(mmocrs)


def test_f_comes_first_at_a_fixed_threshold_and_the_best_is_only_advice(logged):
    labels = [box(0, 0, 100, 20), box(0, 50, 100, 20), box(0, 100, 100, 20)]
    sample = image(labels, [labels[0], box(0, 50, 100, 13), labels[2]], scores=[0.9, 0.9, 0.4])
    metrics = evaluate(sample)
    assert list(metrics) == ['icdar/hmean', 'icdar/precision', 'icdar/recall', 'icdar/hmean_75']
    assert list(metrics.values()) == pytest.approx([0.8, 1, 2 / 3, 0.4])
    assert 'Advice only' in logged[0] and 'score_thr=0.34 gives 1.0000' in logged[0]
    assert evaluate(sample, score_thr=0.3, prefix='mine')['mine/hmean'] == 1


def test_a_label_of_one_point_is_left_out():
    label = box(0, 0, 50, 20)
    assert evaluate(image([label, np.float32([7, 7])], [label]))['icdar/hmean'] == 1


LINE, HALVES = [box(0, 0, 100, 20)], [box(0, 0, 48, 20), box(52, 0, 48, 20)]


@pytest.mark.parametrize(
    ('labels', 'detections', 'recall', 'precision'),
    [
        (LINE, [box(0, 0, 75, 20)], 1, 1),
        (LINE, [box(0, 0, 65, 20)], 0, 0),
        (LINE, [box(0, 0, 100, 40)], 0, 0),
        (LINE, HALVES, 0.8, 0.8),
        (HALVES, LINE, 0.8, 0.8),
        (LINE, [*LINE, box(95, 0, 50, 20)], 1, 0.5),
        (LINE, [box(0, 0, 30, 20), box(70, 0, 30, 20)], 0, 0),
    ],
    ids=['one to one', 'too short', 'too loose', 'split', 'merged', 'a neighbour', 'scraps'],
)
def test_deteval(labels, detections, recall, precision):
    metrics = evaluate(image(labels, detections), protocol='deteval')
    assert (metrics['deteval/recall'], metrics['deteval/precision']) == pytest.approx(
        (recall, precision)
    )
    assert list(metrics) == ['deteval/hmean', 'deteval/precision', 'deteval/recall']


@pytest.mark.parametrize(
    ('sample', 'cause'),
    [
        (image(LINE, []), 'no predictions'),
        (image(LINE, LINE, scores=[0.4]), 'the best scores 0.40'),
        (image(LINE, [], ignored=[True]), 'all 1 labels are ignored'),
        (image([], LINE), 'no labels'),
        (image(LINE, [box(0, 6, 100, 8)]), 'wrong size, typically 0.40'),
        (image(LINE, [box(0, 0, 100, 60)]), 'wrong size, typically 3.00'),
        (image(LINE, [box(0, 90, 100, 20)]), 'another frame'),
        (image(LINE, [box(60, 0, 100, 20)]), 'no single cause'),
    ],
)
def test_a_score_near_zero_is_explained(sample, cause, logged):
    evaluate(sample)
    assert cause in logged[-1]


@pytest.mark.parametrize(
    'options',
    [dict(strategy='best'), dict(protocol='voc'), dict(pred_score_thrs=dict(start=1, stop=0))],
)
def test_a_bad_setting_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        evaluate(**options)


def test_calibration_takes_the_middle_of_the_best_thresholds():
    labels = [box(0, 0, 100, 20), box(0, 50, 100, 20)]
    metric = METRICS.build(dict(type='TextDetMetric'))
    metric.calibrates = True
    metric.process(None, [image(labels, [*labels, box(0, 90, 50, 20)], scores=[0.9, 0.81, 0.59])])
    metrics = metric.evaluate(1)
    assert (metrics['icdar/score_thr'], metrics['icdar/hmean']) == (0.7, 1)
