"""Choosing the score threshold on validation images, and keeping it with the weights."""

from copy import deepcopy
from pathlib import Path
from typing import Any

from mmengine.hooks import Hook
from mmengine.registry import LOOPS
from mmengine.runner import Runner, ValLoop

from ..compat.safe_load import meta_of
from ..datasets.wrappers import leaf_datasets
from ..evaluation.metric import SCORE_THR, TextDetMetric, threshold_in
from .train_loop import StreamingTrainLoop

_TEST_LABELS, _VAL_LABELS = 'textdet_test.json', 'textdet_val.json'
# The entry of the message hub, which every checkpoint stores.
_CALIBRATED_AT = 'calibrated_at'


@LOOPS.register_module()
class HeldOutValLoop(ValLoop):
    """`ValLoop` that reads `textdet_val.json` in place of `textdet_test.json`, where it exists."""

    def __init__(self, runner: Runner, dataloader: Any, *args: Any, **kwargs: Any) -> None:
        if isinstance(dataloader, dict):
            dataloader = deepcopy(dataloader)
            for dataset in _dataset_configs(dataloader):
                held_out = _labels_path(dataset).with_name(_VAL_LABELS)
                if _labels_path(dataset).name == _TEST_LABELS and held_out.exists():
                    dataset['ann_file'] = str(Path(dataset['ann_file']).with_name(_VAL_LABELS))
        super().__init__(runner, dataloader, *args, **kwargs)


class CalibrationHook(Hook):
    """Passes the threshold from validation to checkpoints, and from a checkpoint to testing."""

    score_thr: float | None = None

    def after_load_checkpoint(self, runner: Runner, checkpoint: dict[str, Any]) -> None:
        self.score_thr = meta_of(checkpoint).get(SCORE_THR)

    def before_train(self, runner: Runner) -> None:
        # The threshold of pretrained weights does not suit what is trained from them.
        if not runner.iter:
            self.score_thr = None
        if runner.val_loop is None or not (metrics := _open_metrics(runner.val_loop)):
            return
        files = [
            Path(getattr(dataset, 'ann_file', '')).absolute()
            for dataset in leaf_datasets(runner.val_dataloader.dataset)
        ]
        test_sets = _dataset_configs(runner.cfg.get('test_dataloader') or {})
        tested = {_labels_path(dataset).absolute() for dataset in test_sets}
        others = [file for file in files if file.name != _VAL_LABELS]
        if any(file in tested or file.name == _TEST_LABELS for file in others):
            runner.logger.info(
                'Validation runs on the test split, so the score threshold is not calibrated. '
                f'`dbnetpp prepare --val 0.1` holds out images in {_VAL_LABELS} for that.'
            )
        else:
            metrics[0].calibrates = True
            runner.logger.info(f'The score threshold is calibrated on {", ".join(map(str, files))}')
            _repeat_lost_validation(runner)

    def before_val(self, runner: Runner) -> None:
        self._pass_threshold_to(runner.val_loop)

    def before_test(self, runner: Runner) -> None:
        self._pass_threshold_to(runner.test_loop)

    def after_val_epoch(self, runner: Runner, metrics: dict[str, float] | None = None) -> None:
        if (threshold := threshold_in(metrics or {})) is not None:
            self.score_thr = threshold
            runner.message_hub.update_info(_CALIBRATED_AT, runner.iter)

    def before_save_checkpoint(self, runner: Runner, checkpoint: dict[str, Any]) -> None:
        if self.score_thr is not None:
            checkpoint['meta'][SCORE_THR] = self.score_thr

    def _pass_threshold_to(self, loop: Any) -> None:
        if self.score_thr is not None:
            for metric in _open_metrics(loop):
                metric.use_threshold(self.score_thr)


def _repeat_lost_validation(runner: Runner) -> None:
    """A run that was killed during its last validation has no step left, but lacks a threshold."""
    loop, calibrated_at = runner.train_loop, runner.message_hub.get_info(_CALIBRATED_AT, 0)
    if isinstance(loop, StreamingTrainLoop) and calibrated_at < loop.iter == loop.max_iters:
        loop._epoch = loop.max_epochs - 1


def _open_metrics(loop: Any) -> list[TextDetMetric]:
    """Those whose threshold the config leaves open."""
    metrics = loop.evaluator.metrics
    return [each for each in metrics if isinstance(each, TextDetMetric) and not each.is_fixed]


def _dataset_configs(config: dict[str, Any]) -> list[dict[str, Any]]:
    """Those that name a label file, within a loader's or a data set wrapper's config."""
    if 'ann_file' in config:
        return [config]
    parts = config.get('datasets') or [config.get('dataset')]
    return [leaf for part in parts if isinstance(part, dict) for leaf in _dataset_configs(part)]


def _labels_path(dataset: dict[str, Any]) -> Path:
    return Path(dataset.get('data_root') or '', dataset['ann_file'])
