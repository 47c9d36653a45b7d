"""Making sure that a checkpoint fits the model."""

from typing import Any

from mmengine.hooks import Hook
from mmengine.model import is_model_wrapper
from mmengine.optim import OptimWrapper
from mmengine.runner import Runner

from .components import components_with


class CheckpointFitHook(Hook):
    """Stops a run whose checkpoint does not fit. MMEngine would warn, and then score zero."""

    def after_load_checkpoint(self, runner: Runner, checkpoint: dict[str, Any]) -> None:
        weights = checkpoint.get('state_dict', checkpoint)
        # Only a new training run: a test would score the same map several times over.
        if not runner._resume and isinstance(runner.optim_wrapper, OptimWrapper):
            for head in components_with(runner.model, 'widen'):
                if head.widen(weights):
                    runner.logger.info(f"The checkpoint's one map starts all {head.layout.count}")
        model = runner.model.module if is_model_wrapper(runner.model) else runner.model
        try:
            model.load_state_dict({k.removeprefix('module.'): v for k, v in weights.items()})
        except RuntimeError as error:
            name = runner._load_from or 'that was named'
            raise ValueError(f'The checkpoint {name} does not fit the config. {error}') from None
