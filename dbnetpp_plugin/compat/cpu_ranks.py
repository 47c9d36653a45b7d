"""Let `--launcher pytorch` run without a GPU, where MMEngine asks for a CUDA device and fails.

It can go when MMEngine starts a gloo group by itself.
"""

from collections.abc import Callable
from typing import Any

import torch
from mmengine.device import get_device
from mmengine.runner import Runner
from wrapt import patch_function_wrapper


@patch_function_wrapper('mmengine.dist.utils', '_init_dist_pytorch')
def _start_gloo(start: Callable[..., None], _: None, args: tuple, kwargs: dict[str, Any]) -> None:
    if get_device() == 'cpu':
        kwargs.pop('init_backend', None)
        torch.distributed.init_process_group('gloo', **kwargs)
    else:
        start(*args, **kwargs)


@patch_function_wrapper(Runner, 'wrap_model')
def _wrap_without_device(
    wrap_model: Callable[..., Any], runner: Runner, args: tuple, kwargs: dict[str, Any]
) -> Any:
    if not (runner.distributed and get_device() == 'cpu'):
        return wrap_model(*args, **kwargs)
    config, model = args
    defaults = dict(
        broadcast_buffers=False,
        find_unused_parameters=runner.cfg.get('find_unused_parameters', False),
    )
    return wrap_model({'device_ids': None, **(config or defaults)}, model)
