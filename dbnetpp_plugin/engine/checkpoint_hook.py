"""Saving checkpoints so that a good one always remains."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mmengine.hooks import CheckpointHook
from mmengine.registry import HOOKS
from mmengine.runner import Runner
from wrapt import ObjectProxy

from ..files import atomic_write
from .metric import threshold_in


@HOOKS.register_module()
class SafeCheckpointHook(CheckpointHook):
    """`CheckpointHook` that saves atomically, deletes only afterwards, and saves no diverged model.

    Args:
        minutes: Also save when an epoch ends, if the last checkpoint is this old.
    """

    def __init__(self, minutes: float = 10, **kwargs: Any) -> None:
        # So that `save_best` needs no `rule`.
        kwargs.setdefault('greater_keys', ['hmean', 'precision', 'recall'])
        super().__init__(**kwargs)
        self.minutes = minutes
        self._loss = None
        self._last_saved: tuple[int, dict[str, Any]] | None = None

    def before_train(self, runner: Runner) -> None:
        super().before_train(runner)
        self._saved_at = time.monotonic()

    def after_train_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: Any = None
    ) -> None:
        self._loss = outputs['loss'].detach()
        super().after_train_iter(runner, batch_idx, data_batch, outputs)

    def after_train_epoch(self, runner: Runner) -> None:
        is_overdue = time.monotonic() - self._saved_at >= 60 * self.minutes
        if is_overdue and self.by_epoch and self.interval > 0:
            runner.logger.info(f'Saving checkpoint at {runner.epoch + 1} epochs')
            self._save_checkpoint(runner)
        else:
            super().after_train_epoch(runner)

    def after_val_epoch(self, runner: Runner, metrics: dict[str, float]) -> None:
        super().after_val_epoch(runner, metrics)
        # These weights were saved before their validation, so the file lacks their threshold.
        if self._last_saved and threshold_in(metrics) is not None:
            step, meta = self._last_saved
            if meta['iter'] == runner.iter:
                self._save_checkpoint_with_step(runner, step, meta)

    def _save_checkpoint(self, runner: Runner) -> None:
        # At the very end, LossMonitorHook has already told a passing overflow from divergence.
        is_last = runner.iter + (not self.by_epoch) >= runner.max_iters
        if not (is_last or self._loss is None or self._loss.isfinite()):
            runner.logger.warning('This checkpoint is left out, as the loss is not finite')
            return
        with self._removing_afterwards():
            super()._save_checkpoint(runner)
        self._saved_at = time.monotonic()

    def _save_checkpoint_with_step(self, runner: Runner, step: int, meta: dict[str, Any]) -> None:
        # After a change of batch size a step's number can come again, and then names the new file.
        if self.max_keep_ckpts > 0 and step in self.keep_ckpt_ids:
            self.keep_ckpt_ids.remove(step)
        self._last_saved = (step, dict(meta))
        super()._save_checkpoint_with_step(AtomicSaving(runner), step, meta)

    def _save_best_checkpoint(self, runner: Runner, metrics: dict[str, float]) -> None:
        if self.save_best and (self._loss is None or self._loss.isfinite()):
            with self._removing_afterwards():
                super()._save_best_checkpoint(AtomicSaving(runner), metrics)

    @contextmanager
    def _removing_afterwards(self) -> Iterator[None]:
        files: Any = self.file_backend  # type: ignore[has-type]
        self.file_backend = deferring = _DeferredRemoval(files)
        try:
            yield
        finally:
            self.file_backend = files
        # A best checkpoint can be rewritten under its old name.
        current = {self.last_ckpt, getattr(self, 'best_ckpt_path', None)}
        for path in deferring._self_paths - current:
            files.remove(path)


class AtomicSaving(ObjectProxy):
    """A runner whose local checkpoints get their names only when they are on the disk."""

    def save_checkpoint(self, out_dir: str, filename: str, *args: Any, **kwargs: Any) -> None:
        save = self.__wrapped__.save_checkpoint
        is_remote = '://' in out_dir or any(args) or kwargs.get('backend_args')
        if self.rank or is_remote or kwargs.get('file_client_args'):
            save(out_dir, filename, *args, **kwargs)
            return
        with atomic_write(Path(out_dir, filename), sync=True) as (part,):
            save(str(part.parent), part.name, *args, **kwargs)


class _DeferredRemoval(ObjectProxy):
    def __init__(self, files: Any) -> None:
        super().__init__(files)
        self._self_paths: set[str] = set()

    def remove(self, path: str) -> None:
        self._self_paths.add(path)
