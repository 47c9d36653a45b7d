"""Everything that `dbnetpp eval` measures of one model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..geometry.polygons import as_shapes, thicknesses_of
from ..model_info import ModelInfo
from .errors import Errors, find_errors
from .inputs import Found, LabelledImage, Predictions
from .overlaps import Overlaps, find_overlaps
from .protocols import Protocol, match_by_deteval, match_by_iou
from .scores import TIGHT_IOU, Figures, score, score_class
from .verdicts import Verdicts, verdicts_of

_PROTOCOLS: dict[str, Protocol] = dict(iou=match_by_iou, deteval=match_by_deteval)
_THRESHOLDS = [step / 100 for step in range(0, 101, 2)]
_IOUS = [step / 100 for step in range(30, 96, 5)]
# With this share of the labels split, they are probably lines, and the detections words.
_MANY_SPLIT = 0.2


@dataclass(frozen=True)
class Outcome:
    """Of one image, at the model's threshold.

    Attributes:
        lost: The credit that its labels and detections did not earn.
        heights, recalled: The height in pixels and the credit of each label that counts.
    """

    verdicts: Verdicts
    errors: Errors
    lost: float
    heights: np.ndarray
    recalled: np.ndarray


@dataclass(frozen=True)
class Result:
    """`tight` is F at IoU 0.75, for the IoU protocol. `by_iou` is that protocol's F in any case."""

    name: str
    threshold: float
    figures: Figures
    tight: float | None
    by_class: dict[str, Figures]
    by_threshold: dict[float, Figures]
    by_iou: dict[float, float]
    outcomes: list[Outcome]
    notes: list[str]

    def count(self, kind: str) -> int:
        return sum(outcome.errors.count(kind) for outcome in self.outcomes)


def evaluate(images: Sequence[LabelledImage], predictions: Predictions, protocol: str) -> Result:
    match, threshold, notes = _PROTOCOLS[protocol], predictions.threshold, [*predictions.notes]
    pairs = list(zip(images, map(Found.best_first, predictions.images), strict=True))
    labelled = {
        name
        for image in images
        for name, ignored in zip(image.classes, image.ignored, strict=True)
        if not ignored
    }
    predicted = set() if predictions.classes == {*ModelInfo.classes} else predictions.classes
    has_classes = bool(labelled & predicted)
    if predicted and not has_classes:
        notes.append(f'Classes are not scored, as no label has one of {sorted(predicted)}.')

    classless = [_overlaps(*pair, with_classes=False) for pair in pairs]
    overlaps = [_overlaps(*pair, with_classes=True) for pair in pairs] if has_classes else classless
    outcomes = [
        _outcome(
            *pair, scored.scoring_at_least(threshold), any_class.scoring_at_least(threshold), match
        )
        for pair, scored, any_class in zip(pairs, overlaps, classless, strict=True)
    ]
    split = sum(outcome.errors.count('split') for outcome in outcomes)
    if split > _MANY_SPLIT * sum(len(outcome.heights) for outcome in outcomes):
        notes.append('Many labels are found in pieces. If they are lines, use --unit line.')

    # Above the best score nothing is detected, and precision means nothing.
    highest = max(found.scores.max(initial=0) for _, found in pairs)
    thresholds = {threshold, *(t for t in _THRESHOLDS if predictions.lowest <= t <= highest)}
    by_threshold = {each: score(overlaps, match, each) for each in sorted(thresholds)}
    by_iou = {
        iou: score(overlaps, partial(match_by_iou, threshold=iou), threshold)['hmean']
        for iou in _IOUS
    }
    names = sorted(labelled | _detected_classes(overlaps, threshold)) if has_classes else []
    return Result(
        name=predictions.name,
        threshold=threshold,
        figures=by_threshold[threshold],
        tight=by_iou[TIGHT_IOU] if protocol == 'iou' else None,
        by_class={name: score_class(overlaps, match, threshold, name) for name in names},
        by_threshold=by_threshold,
        by_iou=by_iou,
        outcomes=outcomes,
        notes=notes,
    )


def _overlaps(image: LabelledImage, found: Found, with_classes: bool) -> Overlaps:
    classes = (np.array(image.classes, str), np.array(found.classes, str)) if with_classes else None
    return find_overlaps(
        image.polygons, image.ignored, found.polygons, found.scores, classes=classes
    )


def _detected_classes(images: Sequence[Overlaps], threshold: float) -> set[str]:
    kept = (image.scoring_at_least(threshold) for image in images)
    return {
        name for each in kept for name in each.detection_classes[each.counted_detections].tolist()
    }


def _outcome(
    image: LabelledImage, found: Found, overlaps: Overlaps, classless: Overlaps, match: Protocol
) -> Outcome:
    credit, counted = match(overlaps), overlaps.counted_labels
    at_stake = counted.sum() + overlaps.counted_detections.sum()
    return Outcome(
        verdicts=verdicts_of(overlaps, credit, image.polygons, found.polygons),
        errors=find_errors(classless, credit, match(classless)),
        lost=float(at_stake - credit.labels.sum() - credit.detections.sum()),
        heights=thicknesses_of(as_shapes(image.polygons))[counted],
        recalled=credit.labels[counted],
    )
