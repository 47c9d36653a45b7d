"""Stop the runs that would score zero in silence.

They attach to the runner itself, as a user's config that only changes a `type` lists no hook
of ours. A model without our components is left as it is.
"""

from collections.abc import Callable
from typing import Any

from mmengine.runner import Runner
from wrapt import patch_function_wrapper

from .label_check import LabelCheckHook


def _model_has(runner: Runner, attribute: str) -> bool:
    return any(hasattr(module, attribute) for module in runner.model.modules())


@patch_function_wrapper(Runner, 'register_hooks')
def _add_label_check(
    register_hooks: Callable[..., None], runner: Runner, args: tuple, kwargs: dict[str, Any]
) -> None:
    register_hooks(*args, **kwargs)
    if _model_has(runner, 'label_settings'):
        runner.register_hook(LabelCheckHook())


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

    load = load_strictly if _model_has(runner, 'requires_whole_checkpoint') else load_checkpoint
    return load(*args, **kwargs)
