"""Choosing the score threshold on validation images, and storing the model's description."""

from pathlib import Path
from typing import Any

from mmengine.hooks import Hook
from mmengine.runner import Runner

from ..compat.safe_load import meta_of
from ..config_search import dataset_configs
from ..datasets.wrappers import leaf_datasets
from ..model_info import META_KEY, ModelInfo
from .components import components_with
from .description import describe, scaling_of
from .metric import TextDetMetric, threshold_in
from .train_loop import StreamingTrainLoop
from .val_loop import TEST_LABELS, VAL_LABELS, labels_path

# The entry of the message hub, which every checkpoint stores.
_CALIBRATED_AT = 'calibrated_at'


class ModelInfoHook(Hook):
    """Passes the threshold from validation to checkpoints, and from a checkpoint to testing."""

    score_thr: float | None = None

    def after_load_checkpoint(self, runner: Runner, checkpoint: dict[str, Any]) -> None:
        stored = meta_of(checkpoint).get(META_KEY)
        self.score_thr = ModelInfo.from_json(stored).score_thr if stored else None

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
        test_sets = dataset_configs(runner.cfg.get('test_dataloader') or {})
        tested = {labels_path(dataset).absolute() for dataset in test_sets}
        others = [file for file in files if file.name != VAL_LABELS]
        if any(file in tested or file.name == TEST_LABELS for file in others):
            runner.logger.info(
                'Validation runs on the test split, so the score threshold is not calibrated. '
                f'`dbnetpp prepare --val 0.1` holds out images in {VAL_LABELS} for that.'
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
        meta, config = checkpoint['meta'], runner.cfg
        for detector in components_with(runner.model, 'det_head')[:1]:
            parts = (scaling_of(config), config.get('test_evaluator'), meta.get('dataset_meta'))
            meta[META_KEY] = describe(detector.det_head, *parts, self.score_thr).to_json()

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
