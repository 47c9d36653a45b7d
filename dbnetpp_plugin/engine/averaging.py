"""A running average of the weights, which validation and checkpoints use."""

from typing import Any

import torch
from mmengine.dist import all_reduce_params
from mmengine.hooks import EMAHook
from mmengine.model import BaseAveragedModel
from mmengine.registry import HOOKS
from mmengine.runner import Runner
from torch import Tensor, nn


class RecentAverage(BaseAveragedModel):
    """Averages about the last `share` of the steps so far, so it suits a run of any length."""

    def __init__(self, model: nn.Module, share: float) -> None:
        super().__init__(model, update_buffers=True)
        self.share = share
        self._averages, self._sources = _float_tensors(self.module), _float_tensors(model)

    def update_parameters(self, model: nn.Module) -> None:
        # `steps` stays on the host, and one call updates every tensor.
        torch._foreach_lerp_(self._averages, self._sources, 1 / (1 + self.share * int(self.steps)))
        self.steps += 1


@HOOKS.register_module()
class WeightAverageHook(EMAHook):
    """`EMAHook` with `RecentAverage`. A checkpoint's `state_dict` holds the averaged weights."""

    def __init__(self, share: float = 0.02) -> None:
        super().__init__(RecentAverage, strict_load=True, share=share)

    def before_train(self, runner: Runner) -> None:
        super().before_train(runner)
        # After a change of batch size, the same share of the run is another number of steps.
        if self.ema_model.steps:
            self.ema_model.steps.fill_(runner.iter)

    def after_train_epoch(self, runner: Runner) -> None:
        # Each rank has averaged its own batch-norm statistics, but only the first one saves.
        buffers = [each for each in self.ema_model.module.buffers() if each.is_floating_point()]
        all_reduce_params(buffers, op='mean')

    def after_load_checkpoint(self, runner: Runner, checkpoint: dict[str, Any]) -> None:
        if runner._resume and 'ema_state_dict' in checkpoint:
            super().after_load_checkpoint(runner, checkpoint)

    def before_save_checkpoint(self, runner: Runner, checkpoint: dict[str, Any]) -> None:
        if self.ema_model.steps:
            super().before_save_checkpoint(runner, checkpoint)

    def _swap_ema_parameters(self) -> None:
        # Before the first step, as in `mim test`, the model's own weights are the right ones.
        if self.ema_model.steps:
            super()._swap_ema_parameters()


def _float_tensors(model: nn.Module) -> list[Tensor]:
    return [tensor for tensor in model.state_dict().values() if tensor.is_floating_point()]
