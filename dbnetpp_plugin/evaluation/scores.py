"""Precision, recall and F of a set of images, for `TextDetMetric` and `dbnetpp eval` alike."""

from collections.abc import Iterable, Sequence

import numpy as np

from .overlaps import Overlaps
from .protocols import Protocol

# By MMOCR's names, in which F is `hmean`.
type Figures = dict[str, float]

TIGHT_IOU = 0.75
_CANDIDATES = np.arange(30, 96, 2) / 100


def score(images: Iterable[Overlaps], match: Protocol, threshold: float) -> Figures:
    """Counts are pooled over the images."""
    recalled = correct = 0.0
    labels = detections = 0
    for image in images:
        image = image.scoring_at_least(threshold)
        credit = match(image)
        recalled += float(credit.labels.sum())
        correct += float(credit.detections.sum())
        labels += int(image.counted_labels.sum())
        detections += int(image.counted_detections.sum())
    # As in MMOCR, finding nothing is perfect where there is nothing to find.
    recall = recalled / labels if labels else 1.0
    precision = correct / detections if detections else float(not labels)
    hmean = 2 * precision * recall / (precision + recall) if precision + recall else 0.0
    return dict(hmean=hmean, precision=precision, recall=recall)


def score_class(
    images: Iterable[Overlaps], match: Protocol, threshold: float, label: int | str
) -> Figures:
    return score((image.of_class(label) for image in images), match, threshold)


def count_classes(images: Iterable[Overlaps]) -> int:
    """Of classes that are numbered from 0."""
    classes = [np.r_[image.label_classes, image.detection_classes] for image in images]
    return 1 + int(np.concatenate([[0], *classes]).max())


def score_nesting(images: Iterable[Overlaps], match: Protocol, threshold: float) -> Figures:
    """A detection that matches inner text does not count against the outer text."""
    counts = np.zeros(5)
    for image in images:
        image = image.scoring_at_least(threshold)
        found, inner = match(image).labels, image.is_inner
        outer = image.counted_labels & ~inner
        counts += [
            *map(np.sum, (found[inner], inner, found[outer], outer, image.counted_detections))
        ]
    inner_found, inner_labels, outer_found, outer_labels, detections = counts.tolist()
    return {
        'inner/recall': inner_found / max(inner_labels, 1),
        'outer/hmean': 2 * outer_found / max(outer_labels + detections - inner_found, 1),
    }


def best_of(
    images: Sequence[Overlaps], match: Protocol, thresholds: Iterable[float]
) -> tuple[float, Figures]:
    scored = ((threshold, score(images, match, threshold)) for threshold in thresholds)
    return max(scored, key=lambda candidate: candidate[1]['hmean'])


def calibrate(images: Sequence[Overlaps], match: Protocol) -> float | None:
    """The threshold with the best F, or None if nothing is found at any.

    Its neighbours count too, and a tie goes to the middle, so that a lucky word does not decide.
    """
    hmeans = [score(images, match, threshold)['hmean'] for threshold in _CANDIDATES]
    smoothed = np.convolve(np.pad(hmeans, 1, 'edge'), [1, 2, 1], 'valid')
    best = _CANDIDATES[smoothed == smoothed.max()]
    return float(best[len(best) // 2]) if smoothed.any() else None
