"""The results of bf16, though not its speed, on a processor that lacks it."""

from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only

_PRODUCTS = {'conv2d', 'conv_transpose2d', 'convolution', 'linear', 'matmul', 'addmm', 'bmm', 'mm'}


class EmulatedBFloat16(TorchDispatchMode):
    """As the hardware does, sums the products of bf16 numbers in fp32 and rounds the result."""

    def __torch_dispatch__(
        self, operator: Any, types: Any, args: tuple = (), kwargs: dict | None = None
    ) -> Any:
        kwargs = kwargs or {}
        if operator.overloadpacket.__name__ not in _PRODUCTS or args[0].dtype != torch.bfloat16:
            return operator(*args, **kwargs)
        return operator(*tree_map_only(torch.Tensor, torch.Tensor.float, args), **kwargs).bfloat16()
