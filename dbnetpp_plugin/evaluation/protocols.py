"""The rules that turn overlaps into credit for labels and detections."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .overlaps import Overlaps

_AREA_RECALL, _AREA_PRECISION, _SPLIT_CREDIT = 0.7, 0.6, 0.8


class Credit(NamedTuple):
    """What each label adds to recall, and each detection to precision, from 0 to 1."""

    labels: np.ndarray
    detections: np.ndarray

    @classmethod
    def none(cls, overlaps: Overlaps) -> Credit:
        return cls(np.zeros(len(overlaps.label_areas)), np.zeros(len(overlaps.scores)))


type Protocol = Callable[[Overlaps], Credit]


def match_by_iou(overlaps: Overlaps, threshold: float = 0.5, maximally: bool = False) -> Credit:
    """One-to-one matches above the threshold: first come, first served, or as many as can be."""
    credit = Credit.none(overlaps)
    close = overlaps.ious > threshold
    labels, detections = overlaps.labels[close], overlaps.detections[close]
    if maximally and len(labels):
        # Only the registered metric asks for this, and MMOCR brings SciPy.
        from scipy.sparse import csr_matrix
        from scipy.sparse.csgraph import maximum_bipartite_matching

        partners = maximum_bipartite_matching(csr_matrix((close[close], (labels, detections))))
        detections = np.flatnonzero(partners >= 0)
        labels = partners[detections]
    for label, detection in zip(labels.tolist(), detections.tolist(), strict=True):
        if not (credit.labels[label] or credit.detections[detection]):
            credit.labels[label] = credit.detections[detection] = 1
    return credit


def match_by_deteval(overlaps: Overlaps) -> Credit:
    """Total-Text's DetEval (Ch'ng and Chan), with the rounding and bounds of its own script."""
    credit = Credit.none(overlaps)
    labels, detections = overlaps.labels, overlaps.detections
    recall = (overlaps.shared_areas / overlaps.label_areas[labels]).round(2)
    precision = (overlaps.shared_areas / overlaps.detection_areas[detections]).round(2)

    covers = _unrivalled(overlaps, recall > _AREA_RECALL)
    fits = _unrivalled(overlaps, precision > _AREA_PRECISION)
    single = covers & np.isin(labels, labels[fits])
    credit.labels[labels[single]] = credit.detections[detections[single]] = 1

    is_good_pair = (recall >= _AREA_RECALL) & (precision >= _AREA_PRECISION)
    by_label = _Side(labels, credit.labels, recall)
    by_detection = _Side(detections, credit.detections, precision)
    _credit_groups(by_label, by_detection, _AREA_RECALL, is_good_pair)
    _credit_groups(by_detection, by_label, _AREA_PRECISION, is_good_pair)
    return credit


class _Side(NamedTuple):
    """Labels or detections: which one each pair has, their credit, and the pair's share of it."""

    owners: np.ndarray
    credit: np.ndarray
    shares: np.ndarray


def _unrivalled(overlaps: Overlaps, qualifies: np.ndarray) -> np.ndarray:
    """The qualifying pairs whose label and detection are in no other qualifying pair."""
    label_once, detection_once = (
        np.bincount(owners, qualifies)[owners] == 1
        for owners in (overlaps.labels, overlaps.detections)
    )
    return qualifies & label_once & detection_once


def _credit_groups(whole: _Side, parts: _Side, enough: float, is_good_pair: np.ndarray) -> None:
    """Credit each unmatched label that was split, or detection that merges, and its parts."""
    pairs_of = defaultdict(list)
    for pair, owner in enumerate(whole.owners.tolist()):
        if not whole.credit[owner]:
            pairs_of[owner].append(pair)
    for owner, listed in sorted(pairs_of.items()):
        pairs = np.array(listed)
        if np.count_nonzero(whole.shares[pairs]) < 2:
            continue
        is_free = parts.credit[parts.owners[pairs]] == 0
        pairs = pairs[is_free & (parts.shares[pairs] >= _AREA_PRECISION)]
        if len(pairs) == 1:
            earned = float(is_good_pair[pairs[0]])
        else:
            earned = _SPLIT_CREDIT * (whole.shares[pairs].sum() >= enough)
        whole.credit[owner] = parts.credit[parts.owners[pairs]] = earned
