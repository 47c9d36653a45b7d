"""What went wrong with each label and detection that lost credit."""

from dataclasses import dataclass

import numpy as np

from .overlaps import Overlaps
from .protocols import Credit

KINDS = {
    'missed': 'labels with no detection',
    'false': 'detections with no label',
    'split': 'labels found in several pieces',
    'merged': 'labels that share a detection',
    'loose': 'labels found with a poor outline',
    'wrong class': 'labels found as another class',
}
# A part has this share of its area inside its whole.
_INSIDE_SHARE = 0.5
# With less IoU, a detection is of something else; with more than the second, it fits.
_RELATED_IOU, _FITTING_IOU = 0.1, 0.5


@dataclass(frozen=True)
class Errors:
    """For each of `KINDS` but 'false', the indices of its labels; a label has one kind at most."""

    labels: dict[str, np.ndarray]
    false_detections: int

    def count(self, kind: str) -> int:
        return self.false_detections if kind == 'false' else len(self.labels[kind])


def find_errors(overlaps: Overlaps, credit: Credit, classless_credit: Credit) -> Errors:
    """`overlaps` disregard classes, as `classless_credit` does; `credit` is what was scored."""
    labels, detections, ious = overlaps.labels, overlaps.detections, overlaps.ious
    label_lost, detection_lost = credit.labels[labels] < 1, credit.detections[detections] < 1
    fits = ious > _FITTING_IOU
    is_piece = overlaps.shared_areas >= _INSIDE_SHARE * overlaps.detection_areas[detections]
    is_held = overlaps.shared_areas >= _INSIDE_SHARE * overlaps.label_areas[labels]
    is_label_right = classless_credit.labels[labels] == 1
    # Inner text that has a match of its own is no part of the text around it.
    pairs = {
        'wrong class': fits & label_lost & detection_lost & is_label_right,
        'merged': _in_groups(detections, is_held & (label_lost | fits)) & label_lost,
        'split': _in_groups(labels, is_piece & (detection_lost | fits)) & detection_lost,
        'loose': (ious >= _RELATED_IOU) & label_lost & detection_lost,
    }
    kinds, is_open = {}, overlaps.counted_labels.copy()
    is_false = overlaps.counted_detections & (credit.detections == 0)
    for kind, chosen in pairs.items():
        kinds[kind] = np.unique(labels[chosen & is_open[labels]])
        is_open[kinds[kind]] = False
        is_false[detections[chosen]] = False
    kinds['missed'] = np.flatnonzero(is_open & (credit.labels < 1))
    return Errors(kinds, int(is_false.sum()))


def _in_groups(owners: np.ndarray, qualifies: np.ndarray) -> np.ndarray:
    """The qualifying pairs whose owner has several."""
    return qualifies & (np.bincount(owners, qualifies)[owners] > 1)
