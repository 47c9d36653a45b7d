"""Stop the runs that would score zero, or lose their progress, in silence.

They attach to the runner itself, as a user's config that only changes a `type` lists no hook
of ours. A model without our components is left as it is.
"""

from collections.abc import Callable
from typing import Any

from mmengine.optim import OptimWrapper
from mmengine.runner import Runner
from torch import nn
from wrapt import patch_function_wrapper

from .calibration import CalibrationHook
from .devices import check_device
from .label_check import LabelCheckHook, require_matching_labels
from .progress import record_plan
from .resuming import resume_or_start
from .widening import WideningHook


def _has(model: nn.Module, attribute: str) -> bool:
    return any(hasattr(module, attribute) for module in model.modules())


@patch_function_wrapper(Runner, 'build_model')
def _check_device(
    build_model: Callable[..., nn.Module], _: Runner, args: tuple, kwargs: dict[str, Any]
) -> nn.Module:
    model = build_model(*args, **kwargs)
    if _has(model, 'requires_whole_checkpoint'):
        check_device()
    return model


@patch_function_wrapper(Runner, 'register_hooks')
def _add_hooks(
    register_hooks: Callable[..., None], runner: Runner, args: tuple, kwargs: dict[str, Any]
) -> None:
    register_hooks(*args, **kwargs)
    if _has(runner.model, 'label_settings'):
        require_matching_labels(runner)
        runner.register_hook(LabelCheckHook())
    if _has(runner.model, 'widen'):
        runner.register_hook(WideningHook())
    if _has(runner.model, 'requires_whole_checkpoint'):
        runner.register_hook(CalibrationHook())


@patch_function_wrapper(Runner, 'load_checkpoint')
def _require_whole_checkpoint(
    load_checkpoint: Callable[..., Any], runner: Runner, args: tuple, kwargs: dict[str, Any]
) -> Any:
    def load_strictly(
        filename: str, map_location: Any = 'cpu', strict: bool = True, *rest: Any, **options: Any
    ) -> Any:
        try:
            return load_checkpoint(filename, map_location, strict, *rest, **options)
        except RuntimeError as error:
            if 'do not match' not in str(error):
                raise
            raise ValueError(
                f'The checkpoint {filename} does not fit the config. {error}'
            ) from None

    load = load_strictly if _has(runner.model, 'requires_whole_checkpoint') else load_checkpoint
    return load(*args, **kwargs)


@patch_function_wrapper(Runner, 'load_or_resume')
def _resume_own_run(
    load_or_resume: Callable[[], None], runner: Runner, args: tuple, kwargs: dict[str, Any]
) -> None:
    if runner._has_loaded or not _has(runner.model, 'requires_whole_checkpoint'):
        return load_or_resume()
    # Only training has built its optimiser by now.
    if isinstance(runner.optim_wrapper, OptimWrapper):
        record_plan(runner)
        return resume_or_start(runner) if runner._resume else load_or_resume()
    # A test scores the weights that it is given, whatever the config says about resuming.
    runner._resume = runner._resume and not runner._load_from
    return load_or_resume()
