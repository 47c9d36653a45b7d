"""The plugin's one wrapper of MMEngine's runner.

A config that only changes a `type`, or uses `accelerate`, lists no hook of ours, so this adds the
ones that every run needs. A model without our components is left exactly as it is.
"""

import math
from collections.abc import Callable
from typing import Any

from mmengine.runner import Runner
from wrapt import patch_function_wrapper

from .checkpoint_fit import CheckpointFitHook
from .checkpoint_hook import SafeCheckpointHook
from .components import components_with
from .devices import check_device
from .label_check import LabelCheckHook
from .model_info_hook import ModelInfoHook
from .resuming import ResumeHook
from .shared_settings import share_settings


@patch_function_wrapper(Runner, 'register_hooks')
def _attach(
    register_hooks: Callable[..., None], runner: Runner, args: tuple, kwargs: dict[str, Any]
) -> None:
    def with_ours(default_hooks: Any = None, custom_hooks: Any = None) -> None:
        check_device(runner.model)
        share_settings(runner)
        register_hooks(_saving_atomically(dict(default_hooks or {})), custom_hooks)
        # Ahead of the hooks that read the step number, and after those that change the weights.
        runner.register_hook(ResumeHook(), 'HIGHEST')
        runner.register_hook(CheckpointFitHook(), 'LOWEST')
        runner.register_hook(ModelInfoHook())
        if components_with(runner.model, 'label_settings'):
            runner.register_hook(LabelCheckHook())

    is_ours = any(
        kind.__module__.startswith('dbnetpp_plugin.models.') and kind.__name__ != 'FastDCNv2'
        for module in runner.model.modules()
        for kind in type(module).__mro__
    )
    (with_ours if is_ours else register_hooks)(*args, **kwargs)


def _saving_atomically(hooks: dict[str, Any]) -> dict[str, Any]:
    saving = hooks.get('checkpoint', dict(type='CheckpointHook', interval=1))
    if isinstance(saving, dict) and saving.get('type') == 'CheckpointHook':
        hooks['checkpoint'] = dict(saving, type=SafeCheckpointHook, minutes=math.inf)
    return hooks
