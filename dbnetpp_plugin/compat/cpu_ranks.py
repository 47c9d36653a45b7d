"""Let `--launcher pytorch` run without a GPU, where MMEngine asks for a CUDA device and fails.

It can go when MMEngine starts a gloo group by itself.
"""

from collections.abc import Callable
from typing import Any

import torch
from mmengine.device import get_device
from mmengine.model import MMDistributedDataParallel
from wrapt import patch_function_wrapper


@patch_function_wrapper('mmengine.dist.utils', '_init_dist_pytorch')
def _start_gloo(start: Callable[..., None], _: None, args: tuple, kwargs: dict[str, Any]) -> None:
    if get_device() == 'cpu':
        kwargs.pop('init_backend', None)
        torch.distributed.init_process_group('gloo', **kwargs)
    else:
        start(*args, **kwargs)


@patch_function_wrapper(MMDistributedDataParallel, '__init__')
def _name_no_device(
    start: Callable[..., None], _: Any, args: tuple, kwargs: dict[str, Any]
) -> None:
    start(*args, **kwargs | (dict(device_ids=None) if get_device() == 'cpu' else {}))
