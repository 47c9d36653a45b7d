"""The fastest network that has agreed with the plain one: fused, and in half precision."""

from functools import partial
from typing import Any

import torch
from torch import Tensor

from ..fallback import passes_check
from ..images.probe import probe_image, require_agreement
from ..ops.precision import PRECISIONS, native_half
from .cuda_graphs import GraphedNetwork
from .fused_network import FusedNetwork
from .networks import Network, plain_network


@torch.no_grad()
def fast_network(detector: Any, precision: str | None = None) -> Network:
    """Like `plain_network`, for the weights that the detector has now."""
    if precision not in (None, *PRECISIONS):
        raise ValueError(f'precision must be one of {PRECISIONS}, got {precision!r}')
    device = next(detector.parameters()).device
    plain, checked = plain_network(detector), []
    probe = (torch.from_numpy(probe_image(128, 192)).to(device).permute(2, 0, 1)[None] - 120.0) / 58

    def check(name: str, probe: Tensor) -> None:
        network = FusedNetwork(detector).to(getattr(torch, name))
        require_agreement(network(probe), plain(probe))
        checked.append(network)

    for name in dict.fromkeys([precision or native_half(device) or 'float32', 'float32']):
        slower = 'the plain one' if name == 'float32' else 'float32'
        if passes_check(partial(check, name, probe), f'The fused network in {name}', slower):
            return GraphedNetwork(checked[0]) if device.type == 'cuda' else checked[0]
    return plain
