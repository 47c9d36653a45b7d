"""A short run from trained weights, which ends with the better model and what to do with it."""

import math
import shlex
import sys
from pathlib import Path
from typing import Any

from mmengine.hooks import Hook
from mmengine.registry import HOOKS, LOOPS
from mmengine.runner import Runner

from .checkpoint_hook import AtomicSaving
from .components import components_with
from .train_loop import StreamingTrainLoop

# Each ends with a checkpoint, from which `--resume` goes on.
_EPOCHS = 4
_BEFORE = 'score_before'
_BEST = 'best.pth'


@LOOPS.register_module()
class FineTuneLoop(StreamingTrainLoop):
    """Trains on this many `crops`, whatever the batch size, and validates once, at the end."""

    def __init__(self, runner: Runner, dataloader: Any, crops: int, **kwargs: Any) -> None:
        epoch_size = math.ceil(crops / _EPOCHS)
        if isinstance(dataloader, dict):
            dataloader = dataloader | dict(
                sampler=dataloader['sampler'] | dict(epoch_size=epoch_size)
            )
        defaults = dict(max_epochs=_EPOCHS, val_interval=sys.maxsize)
        super().__init__(runner, dataloader, **defaults | kwargs)


@HOOKS.register_module()
class KeepBetterHook(Hook):
    """Validates before training too, and writes the better weights to `best.pth`."""

    priority = 'LOWEST'
    _score: float | None = None

    def before_train(self, runner: Runner) -> None:
        if runner.val_loop is not None and not runner.iter:
            runner.val_loop.run()
            runner.message_hub.update_info(_BEFORE, self._score)
            runner.logger.info(f'F before training: {self._score:.4f}')
            self._save(runner)

    def after_val_epoch(self, runner: Runner, metrics: Any = None) -> None:
        self._score = next(value for name, value in metrics.items() if name.endswith('/hmean'))

    def after_train(self, runner: Runner) -> None:
        # MMOCR's `vis_scheduler` trains a dummy, which must not replace anybody's weights.
        if not components_with(runner.model, 'det_head'):
            return
        before, path = runner.message_hub.get_info(_BEFORE), Path(runner.work_dir, _BEST)
        if before is None:
            self._save(runner)
            verdict = 'There are no validation images, so the trained weights are not scored'
        else:
            if self._score is None:
                runner.val_loop.run()
            is_better = self._score >= before
            kept = 'the trained weights' if is_better else 'the first weights, which are better'
            verdict = (
                f'F was {before:.4f} before training and is {self._score:.4f} after. Kept {kept}'
            )
            if is_better:
                self._save(runner)
        model, exported = shlex.quote(str(path)), shlex.quote(str(path.with_suffix('.onnx')))
        runner.logger.info(
            f'{verdict}. To use them:\n    dbnetpp detect IMAGES --model {model}\n'
            f'    dbnetpp export {model} {exported}'
        )

    def _save(self, runner: Runner) -> None:
        AtomicSaving(runner).save_checkpoint(
            runner.work_dir, _BEST, save_optimizer=False, save_param_scheduler=False
        )
