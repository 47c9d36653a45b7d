"""The plugin's one wrapper of MMEngine's runner.

A config that only changes a `type`, or uses `accelerate`, lists no hook of ours, so this adds the
ones that every run needs. A model without our components is left exactly as it is.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from mmengine.runner import Runner
from torch import nn
from wrapt import patch_function_wrapper

from ..models.deform_conv import FastDCNv2
from .checkpoint_fit import CheckpointFitHook
from .checkpoint_hook import SafeCheckpointHook
from .components import components_with
from .devices import check_device
from .label_check import LabelCheckHook
from .model_info_hook import ModelInfoHook
from .resuming import ResumeHook
from .shared_settings import share_settings


@patch_function_wrapper(Runner, 'build_model')
def _attach(
    build_model: Callable[..., nn.Module], runner: Runner, args: tuple, kwargs: dict[str, Any]
) -> nn.Module:
    model = build_model(*args, **kwargs)
    if _is_ours(model):
        check_device()
        # On this runner alone, which registers its hooks once the model is on its device.
        runner.register_hooks = partial(_register_hooks, runner)
    return model


def _is_ours(model: nn.Module) -> bool:
    """DCNv2 alone does not count, as on mmcv-lite every model's is ours."""
    kinds = {kind for module in model.modules() for kind in type(module).__mro__} - {FastDCNv2}
    return any(kind.__module__.startswith('dbnetpp_plugin.') for kind in kinds)


def _register_hooks(runner: Runner, default_hooks: Any = None, custom_hooks: Any = None) -> None:
    del runner.register_hooks
    share_settings(runner)
    runner.register_hooks(_saving_atomically(dict(default_hooks or {})), custom_hooks)
    # Ahead of the hooks that read the step number, and after those that change the weights.
    runner.register_hook(ResumeHook(), 'HIGHEST')
    runner.register_hook(CheckpointFitHook(), 'LOWEST')
    runner.register_hook(ModelInfoHook())
    if components_with(runner.model, 'label_settings'):
        runner.register_hook(LabelCheckHook())


def _saving_atomically(hooks: dict[str, Any]) -> dict[str, Any]:
    saving = hooks.get('checkpoint', dict(type='CheckpointHook', interval=1))
    if isinstance(saving, dict) and saving.get('type') == 'CheckpointHook':
        hooks['checkpoint'] = dict(saving, type=SafeCheckpointHook, minutes=math.inf)
    return hooks
