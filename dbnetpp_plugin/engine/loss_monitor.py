"""Logging the losses without stalling the device, and stopping a run that has diverged."""

import math
from typing import Any

import torch
from mmengine.hooks import LoggerHook, RuntimeInfoHook
from mmengine.registry import HOOKS
from mmengine.runner import Runner
from torch import Tensor, nn

_MAX_UNREAD_STEPS = 50


@HOOKS.register_module()
class LossMonitorHook(RuntimeInfoHook):
    """`RuntimeInfoHook` that reads the losses only when they are logged.

    Args:
        patience: This many non-finite losses in a row stop the run.
    """

    def __init__(self, patience: int = 10) -> None:
        self.patience = patience
        self._unread: list[dict[str, Tensor]] = []
        self._bad_steps = 0

    def before_train(self, runner: Runner) -> None:
        super().before_train(runner)
        self._intervals = [hook.interval for hook in runner.hooks if isinstance(hook, LoggerHook)]
        self._statistics = _NormStatistics(runner.model)

    def after_train_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: Any = None
    ) -> None:
        self._statistics.undo_non_finite()
        self._unread.append({name: value.detach() for name, value in outputs.items()})
        if (
            any(self.every_n_inner_iters(batch_idx, interval) for interval in self._intervals)
            or self.end_of_epoch(runner.train_dataloader, batch_idx)
            or self.is_last_train_iter(runner)
            or len(self._unread) == _MAX_UNREAD_STEPS
        ):
            self._read(runner, batch_idx)

    def _read(self, runner: Runner, batch_idx: int) -> None:
        steps, self._unread = self._unread, []
        values = iter(torch.stack([v.float() for step in steps for v in step.values()]).tolist())
        for step in steps:
            losses = {name: next(values) for name in step}
            super().after_train_iter(runner, batch_idx, outputs=losses)
            self._bad_steps = 0 if math.isfinite(losses['loss']) else self._bad_steps + 1
        # A short run must not end as a success either.
        if self._bad_steps >= (2 if self.is_last_train_iter(runner) else self.patience):
            raise FloatingPointError(
                f'The loss has not been finite for {self._bad_steps} steps, up to step '
                f'{runner.iter + 1}: {losses}. No checkpoint was written in that time. Train '
                'again with a lower optim_wrapper.optimizer.lr, or optim_wrapper.dtype=float32.'
            )


class _NormStatistics:
    """The optimiser skips a step that overflows, but batch norm would keep its NaN for good."""

    def __init__(self, model: nn.Module) -> None:
        self.buffers = [
            buffer
            for name, buffer in model.named_buffers()
            if name.endswith(('running_mean', 'running_var'))
        ]
        if self.buffers:
            self.good = torch.cat(self.buffers)
            self.pieces = self.good.split([len(buffer) for buffer in self.buffers])

    def undo_non_finite(self) -> None:
        if self.buffers:
            latest = torch.cat(self.buffers)
            torch.where(latest.isfinite().all(), latest, self.good, out=self.good)
            torch._foreach_zero_(self.buffers)
            torch._foreach_add_(self.buffers, self.pieces)
