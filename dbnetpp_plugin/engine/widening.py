"""Starting a model of several maps from a checkpoint of one."""

from typing import Any

from mmengine.hooks import Hook
from mmengine.optim import OptimWrapper
from mmengine.runner import Runner


class WideningHook(Hook):
    def after_load_checkpoint(self, runner: Runner, checkpoint: dict[str, Any]) -> None:
        # Only a new training run: a test would score the same map several times over.
        if runner._resume or not isinstance(runner.optim_wrapper, OptimWrapper):
            return
        for head in runner.model.modules():
            if hasattr(head, 'widen') and head.widen(checkpoint.get('state_dict', checkpoint)):
                runner.logger.info(f"The checkpoint's one map starts all {head.layout.count}")
