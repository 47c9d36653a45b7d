import pytest

from dbnetpp_plugin.evaluation.errors import KINDS, find_errors
from dbnetpp_plugin.evaluation.overlaps import find_overlaps
from dbnetpp_plugin.evaluation.protocols import match_by_deteval, match_by_iou
from dbnetpp_plugin.formats.base import rectangle


def spans(*ends):
    return [rectangle(left, 0, right, 20) for left, right in ends]


LINE, HALVES = spans((0, 100)), spans((0, 48), (52, 100))
UNEVEN, CAPTIONS = spans((0, 70), (75, 100)), spans((10, 30), (50, 70))


def kinds_of(labels, detections, match=match_by_iou, ignored=False):
    overlaps = find_overlaps(labels, [ignored] * len(labels), detections, [1] * len(detections))
    errors = find_errors(overlaps, match(overlaps), match(overlaps))
    return {kind: errors.count(kind) for kind in KINDS if errors.count(kind)}


@pytest.mark.parametrize(
    ('labels', 'detections', 'expected'),
    [
        pytest.param(LINE, LINE, {}, id='right'),
        pytest.param([], [], {}, id='empty'),
        pytest.param(LINE, spans((95, 200)), dict(missed=1, false=1), id='a neighbour'),
        pytest.param(LINE, HALVES, dict(split=1), id='halves'),
        pytest.param(LINE, UNEVEN, dict(split=1), id='one piece matches'),
        pytest.param(HALVES, LINE, dict(merged=2), id='merged'),
        pytest.param(UNEVEN, LINE, dict(merged=1), id='one of the merged matches'),
        pytest.param(LINE, spans((0, 40)), dict(loose=1), id='too short'),
        pytest.param(LINE, spans((0, 250)), dict(loose=1), id='too long'),
        pytest.param(LINE + CAPTIONS, LINE + CAPTIONS, {}, id='nested'),
        pytest.param(LINE + CAPTIONS, CAPTIONS, dict(missed=1), id='only inner text is found'),
    ],
)
def test_each_error_gets_one_kind(labels, detections, expected):
    assert kinds_of(labels, detections) == expected


def test_what_deteval_partly_credits_is_still_an_error():
    assert kinds_of(LINE, HALVES, match_by_deteval) == dict(split=1)
    assert kinds_of(HALVES, LINE, match_by_deteval) == dict(merged=2)


def test_ignored_labels_cause_none():
    assert kinds_of(LINE, HALVES, ignored=True) == {}
