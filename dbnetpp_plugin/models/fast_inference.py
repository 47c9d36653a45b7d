"""The quickest way to P that has agreed with the plain network: folded, halved and replayed."""

import warnings
from collections import Counter
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor

from ..ops.precision import PRECISIONS, native_half
from .frozen import FrozenNetwork

Network = Callable[[Tensor], Tensor]

# Of P, on average over the probe.
_TOLERANCE = 0.01
# Recording costs a few passes, which a size that comes once or twice never wins back.
_SIGHTINGS_TO_RECORD = 3
_MAX_GRAPHS = 64


def probe_image(height: int, width: int) -> np.ndarray:
    """A fixed RGB image with text of several sizes, for comparing two paths."""
    image = cv2.resize(np.array([[[250, 240, 220], [120, 160, 220]]], np.uint8), (width, height))
    for row, baseline in enumerate(range(30, height, 44)):
        scale, thickness = 0.6 + 0.3 * (row % 3), 1 + row % 2
        cv2.putText(image, 'Exit 24 OPEN ' * 5, (8, baseline), 0, scale, (20, 20, 60), thickness)
    return image


def plain_network(detector: Any) -> Network:
    """Normalised images to P, (N, maps, H, W), as in training."""

    def run(images: Tensor) -> Tensor:
        return detector.det_head.probability(detector.extract_feat(images), images.shape[2:])

    return run


@torch.no_grad()
def fast_network(detector: Any, precision: str | None = None) -> Network:
    """Like `plain_network`, for the weights that the detector has now."""
    if precision not in (None, *PRECISIONS):
        raise ValueError(f'precision must be one of {PRECISIONS}, got {precision!r}')
    device = next(detector.parameters()).device
    plain = plain_network(detector)
    probe = (torch.from_numpy(probe_image(128, 192)).to(device).permute(2, 0, 1)[None] - 120.0) / 58
    expected = plain(probe)
    for name in dict.fromkeys([precision or native_half(device) or 'float32', 'float32']):
        try:
            network = FrozenNetwork(detector).to(getattr(torch, name))
            require_agreement(network(probe), expected)
        except Exception as error:  # An odd backbone, an old device, an overflow: one remedy.
            warnings.warn(
                f'Fast {name} failed its check, so a slower path runs: {error}', stacklevel=2
            )
        else:
            return Replayed(network) if device.type == 'cuda' else network
    return plain


def require_agreement(fast: Tensor, plain: Tensor) -> None:
    if not (error := (fast - plain).abs().mean().item()) < _TOLERANCE:
        raise ArithmeticError(f'its map is off by {error:.3g} on average')


class Replayed:
    """Runs a network from a CUDA graph, for each input size that keeps coming."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.sightings: Counter[torch.Size] = Counter()
        self.graphs: dict[torch.Size, tuple[Any, Tensor, Tensor]] = {}
        self.may_record = True
        self.stream: torch.cuda.Stream | None = None

    def __call__(self, images: Tensor) -> Tensor:
        if images.shape in self.graphs:
            return self._replay(images)
        maps = self.network(images)
        self.sightings[images.shape] += 1
        if self.may_record and self.sightings[images.shape] >= _SIGHTINGS_TO_RECORD:
            try:
                self._record(torch.zeros_like(images))
                require_agreement(self._replay(images), maps)
                self.may_record = len(self.graphs) < _MAX_GRAPHS
            except Exception as error:  # No memory, an operator that waits, a wrong result.
                warnings.warn(
                    f'CUDA graphs failed their check, so they stay off: {error}', stacklevel=2
                )
                self.graphs.clear()
                self.may_record = False
        return maps

    def _record(self, images: Tensor) -> None:
        # Graphs may share their memory, as only one runs at a time and its result is copied.
        pool = next(iter(self.graphs.values()))[0].pool() if self.graphs else None
        with torch.cuda.device(images.device):
            graph = torch.cuda.CUDAGraph()
            # PyTorch's own capture stream stays on the device that used it first.
            self.stream = self.stream or torch.cuda.Stream()
            # In another mode a data loader's thread, which pins memory meanwhile, would fail.
            with torch.cuda.graph(graph, pool, self.stream, capture_error_mode='thread_local'):
                maps = self.network(images)
        self.graphs[images.shape] = (graph, images, maps)

    def _replay(self, images: Tensor) -> Tensor:
        graph, source, maps = self.graphs[images.shape]
        source.copy_(images)
        graph.replay()
        return maps.clone()
