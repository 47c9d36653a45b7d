"""Drawing images by how much text they hold."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from mmengine.dataset import DefaultSampler
from mmengine.registry import DATA_SAMPLERS


@DATA_SAMPLERS.register_module()
class TextCountSampler(DefaultSampler):
    """`DefaultSampler` that draws an image in proportion to its count of texts, to this `power`.

    A crop shows only a few texts, so with equal chances those of a crowded image are seldom seen.
    An epoch keeps its length, and an image without text counts as having one.
    """

    def __init__(self, dataset: Any, power: float = 0.7, **kwargs: Any) -> None:
        super().__init__(dataset, **kwargs)
        counts = [
            sum(not instance['ignore'] for instance in dataset.get_data_info(index)['instances'])
            for index in range(len(dataset))
        ]
        self.weights = np.maximum(counts, 1) ** power

    def __iter__(self) -> Iterator[int]:
        rng = np.random.default_rng([self.seed, self.epoch])
        # Evenly spaced draws give each image its share of every epoch, to within one crop.
        draws = (np.arange(len(self.weights)) + rng.random()) / len(self.weights)
        indices = np.searchsorted(self.weights.cumsum(), draws * self.weights.sum())
        if self.shuffle:
            rng.shuffle(indices)
        return iter(np.resize(indices, self.total_size)[self.rank :: self.world_size].tolist())
