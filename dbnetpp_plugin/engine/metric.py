"""Precision, recall and F of text detection."""

import logging
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from mmengine.evaluator import BaseMetric
from mmengine.logging import print_log
from mmocr.registry import METRICS

from ..evaluation.diagnosis import explain_low_score
from ..evaluation.overlaps import Overlaps, find_overlaps
from ..evaluation.protocols import Protocol, match_by_deteval, match_by_iou
from ..evaluation.scores import (
    TIGHT_IOU,
    best_of,
    calibrate,
    count_classes,
    score,
    score_class,
    score_nesting,
)
from ..formats.mmocr_json import class_names
from ..models.sample_labels import classes_of

# The threshold's name among the figures of a validation.
SCORE_THR = 'score_thr'
_UNCALIBRATED = 0.5
_NEAR_ZERO = 0.05


@METRICS.register_module()
class TextDetMetric(BaseMetric):
    """MMOCR's `HmeanIOUMetric`, with its arguments, at one fixed score threshold.

    It reports `hmean` (F), `precision` and `recall`. The IoU protocol adds `hmean_75`, the F at
    IoU 0.75. Where predictions have classes, a match needs the right one, and each class gets its
    own figures.

    Args:
        pred_score_thrs: As in MMOCR, report the best of `np.arange(**pred_score_thrs)` instead.
        score_thr: Detections that score less are left out. By default it is the one that the
            checkpoint carries, or else 0.5.
        protocol: 'iou', or Total-Text's 'deteval'.
        nesting: Also report `inner/recall` of text inside text, and `outer/hmean` of the rest.

    Attributes:
        calibrates: Whether to choose the threshold on the scored images, and report it.
    """

    default_prefix = 'icdar'

    def __init__(
        self,
        match_iou_thr: float = 0.5,
        ignore_precision_thr: float = 0.5,
        pred_score_thrs: dict[str, float] | None = None,
        strategy: str = 'vanilla',
        collect_device: str = 'cpu',
        prefix: str | None = None,
        score_thr: float | None = None,
        protocol: str = 'iou',
        nesting: bool = False,
    ) -> None:
        if strategy not in ('vanilla', 'max_matching'):
            raise ValueError(f"strategy must be 'vanilla' or 'max_matching', got {strategy!r}")
        if protocol not in ('iou', 'deteval'):
            raise ValueError(f"protocol must be 'iou' or 'deteval', got {protocol!r}")
        super().__init__(collect_device, prefix or ('deteval' if protocol == 'deteval' else None))
        by_iou = partial(match_by_iou, maximally=strategy == 'max_matching')
        self.match: Protocol = (
            partial(by_iou, threshold=match_iou_thr) if protocol == 'iou' else match_by_deteval
        )
        self._match_tightly = partial(by_iou, threshold=TIGHT_IOU) if protocol == 'iou' else None
        self.ignore_precision_thr = ignore_precision_thr
        self.nesting = nesting
        self.is_fixed = score_thr is not None or bool(pred_score_thrs)
        self.calibrates = False
        self.use_threshold(_UNCALIBRATED if score_thr is None else score_thr)
        if sweep := pred_score_thrs:
            self.score_thrs = np.arange(sweep.get('start', 0), sweep['stop'], sweep.get('step', 1))
        if not len(self.score_thrs):
            raise ValueError(f'pred_score_thrs={pred_score_thrs} holds no threshold')

    def use_threshold(self, score_thr: float) -> None:
        self.score_thrs = np.array([score_thr])

    def overlaps(self, sample: Mapping[str, Any]) -> Overlaps:
        labels, detections = sample['gt_instances'], sample['pred_instances']
        return find_overlaps(
            labels['polygons'],
            _as_array(labels['ignored']),
            detections['polygons'],
            _as_array(detections['scores']),
            self.ignore_precision_thr,
            _classes(sample),
            self.nesting,
        )

    def process(self, data_batch: Any, data_samples: Sequence[Mapping[str, Any]]) -> None:
        # One result per image, so that MMEngine can drop the repeats that even out the ranks.
        self.results += [self.overlaps(sample) for sample in data_samples]

    def compute_metrics(self, results: list[Overlaps]) -> dict[str, float]:
        chosen = calibrate(results, self.match) if self.calibrates else None
        if chosen is not None:
            self.use_threshold(chosen)
        threshold, metrics = best_of(results, self.match, self.score_thrs)
        if self._match_tightly:
            metrics['hmean_75'] = score(results, self._match_tightly, threshold)['hmean']
        metrics |= self._score_classes(results, threshold)
        if self.nesting:
            metrics |= score_nesting(results, self.match, threshold)
        if chosen is not None:
            metrics[SCORE_THR] = chosen
        elif len(self.score_thrs) > 1:
            print_log(f'Reporting the best score threshold on this set, {threshold:g}', 'current')
        elif not self.calibrates and (advised := calibrate(results, self.match)) is not None:
            print_log(
                f'F is {metrics["hmean"]:.4f} at the score threshold {threshold:g}. Advice only, '
                f'tuned on this very set: score_thr={advised:g} gives '
                f'{score(results, self.match, advised)["hmean"]:.4f}',
                'current',
            )
        if metrics['hmean'] < _NEAR_ZERO or not any(r.counted_labels.any() for r in results):
            cause = explain_low_score(results, threshold)
            print_log(f'F is {metrics["hmean"]:.4f}: {cause}.', 'current', logging.WARNING)
        return metrics

    def _score_classes(self, images: list[Overlaps], threshold: float) -> dict[str, float]:
        count = count_classes(images)
        names = class_names(self.dataset_meta, count) if count > 1 else []
        return {
            f'{name}/{figure}': value
            for label, name in enumerate(names)
            for figure, value in score_class(images, self.match, threshold, label).items()
        }


def _as_array(values: Any) -> np.ndarray:
    return torch.as_tensor(values).float().cpu().numpy()


def _classes(sample: Mapping[str, Any]) -> tuple[np.ndarray, np.ndarray] | None:
    """Those of the labels and of the detections, if the model tells classes apart."""
    labels, detections = sample['gt_instances'], sample['pred_instances']
    # Our postprocessor states its count; predictions from elsewhere may just carry labels.
    if sample.get('num_classes', 2 if 'labels' in labels else 1) == 1 or 'labels' not in detections:
        return None
    return _as_array(classes_of(labels)), _as_array(detections['labels'])


def threshold_in(metrics: dict[str, float]) -> float | None:
    """The threshold that a validation has chosen, if it has."""
    return next((value for name, value in metrics.items() if name.endswith(f'/{SCORE_THR}')), None)
