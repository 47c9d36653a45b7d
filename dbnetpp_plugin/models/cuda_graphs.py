"""Running a network from CUDA graphs, which saves the launch of each kernel."""

from collections import Counter
from typing import Any

import torch
from torch import Tensor

from ..fallback import passes_check
from ..images.probe import require_agreement
from .networks import Network, Outputs

# Recording costs a few passes, which a size that comes once or twice never wins back.
_SIGHTINGS_TO_RECORD = 3
_MAX_GRAPHS = 64


class GraphedNetwork:
    """Records a graph for each input size that keeps coming."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.sightings: Counter[torch.Size] = Counter()
        self.graphs: dict[torch.Size, tuple[Any, Tensor, Outputs]] = {}
        self.may_record = True
        self.stream: torch.cuda.Stream | None = None

    def __call__(self, images: Tensor) -> Outputs:
        if images.shape in self.graphs:
            return self._replay(images)
        outputs = self.network(images)
        self.sightings[images.shape] += 1

        def check() -> None:
            self._record(torch.zeros_like(images))
            require_agreement(self._replay(images), outputs)

        if self.may_record and self.sightings[images.shape] >= _SIGHTINGS_TO_RECORD:
            if not passes_check(check, 'A CUDA graph', 'separate kernels'):
                self.graphs.clear()
            self.may_record = 0 < len(self.graphs) < _MAX_GRAPHS
        return outputs

    def _record(self, images: Tensor) -> None:
        # Graphs may share their memory, as only one runs at a time and its result is copied.
        pool = next(iter(self.graphs.values()))[0].pool() if self.graphs else None
        with torch.cuda.device(images.device):
            graph = torch.cuda.CUDAGraph()
            # PyTorch's own capture stream stays on the device that used it first.
            self.stream = self.stream or torch.cuda.Stream()
            # In another mode a data loader's thread, which pins memory meanwhile, would fail.
            with torch.cuda.graph(graph, pool, self.stream, capture_error_mode='thread_local'):
                outputs = self.network(images)
        self.graphs[images.shape] = (graph, images, outputs)

    def _replay(self, images: Tensor) -> Outputs:
        graph, source, outputs = self.graphs[images.shape]
        source.copy_(images)
        graph.replay()
        return tuple(output.clone() for output in outputs)
