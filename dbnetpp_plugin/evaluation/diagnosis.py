"""Why a score is near zero."""

from collections.abc import Sequence

import numpy as np

from .overlaps import Overlaps

# Beyond this factor in area, IoU cannot reach 0.5 unless the outline is placed very well.
_WRONG_SIZE = 1.7


def explain_low_score(images: Sequence[Overlaps], score_thr: float) -> str:
    labels = sum(len(image.counted_labels) for image in images)
    if not labels:
        return 'the test images have no labels'
    if not any(image.counted_labels.any() for image in images):
        return f"all {labels} labels are ignored (marked as don't-care)"
    scores = np.concatenate([image.scores for image in images])
    if not len(scores):
        return 'there are no predictions. The model is untrained, or no checkpoint was loaded'
    images = [image.scoring_at_least(score_thr) for image in images]
    if 10 * np.count_nonzero(scores >= score_thr) < len(scores):
        return (
            f'there are almost no predictions at the score threshold {score_thr:g} (the best '
            f'scores {scores.max():.2f}). Train for longer, or lower score_thr'
        )
    ratios = np.concatenate([_area_ratios(image) for image in images])
    if 2 * len(ratios) < min(labels, sum(image.counted_detections.sum() for image in images)):
        return (
            'the predictions lie away from the labels. Either the model is untrained, or the '
            'labels are in another frame: LoadOCRAnnotations belongs after Resize when testing'
        )
    if len(ratios) and not 1 / _WRONG_SIZE < (ratio := np.median(ratios)) < _WRONG_SIZE:
        return (
            f"the outlines are of the wrong size, typically {ratio:.2f} times their labels' area. "
            'Check unclip_ratio and shrink_ratio, and whether words are scored against lines'
        )
    return 'no single cause shows; --show-dir draws the misses and false alarms'


def _area_ratios(image: Overlaps) -> np.ndarray:
    """For each label that is touched, the area of its best detection over its own."""
    order = np.argsort(-image.ious)
    best = order[np.unique(image.labels[order], return_index=True)[1]]
    return image.detection_areas[image.detections[best]] / image.label_areas[image.labels[best]]
