"""Saving the cost of DCNv2 in the early part of a run."""

from typing import Any

from mmengine.hooks import Hook
from mmengine.registry import HOOKS
from mmengine.runner import Runner

from ..models.deform_conv import FastDCNv2


@HOOKS.register_module()
class LateDeformationHook(Hook):
    """Keeps the offsets of new `FastDCNv2` layers at zero until `begin`, a share of the run.

    Until then they compute the same as plain convolutions, which run in their place.
    """

    def __init__(self, begin: float) -> None:
        self.begin = begin

    def before_train(self, runner: Runner) -> None:
        self._waiting = [
            layer
            for layer in runner.model.modules()
            if isinstance(layer, FastDCNv2)
            and not any(parameter.any() for parameter in layer.conv_offset.parameters())
        ]

    def before_train_iter(self, runner: Runner, batch_idx: int, data_batch: Any = None) -> None:
        for layer in self._waiting:
            layer.is_rigid = runner.iter < self.begin * runner.max_iters
