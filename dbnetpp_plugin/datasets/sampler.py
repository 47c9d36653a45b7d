"""Drawing images by how much text they hold, or by the set that they belong to."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from mmengine.dataset import DefaultSampler
from mmengine.registry import DATA_SAMPLERS


@DATA_SAMPLERS.register_module()
class TextCountSampler(DefaultSampler):
    """`DefaultSampler` that draws an image in proportion to its count of texts, to this `power`.

    A crop shows only a few texts, so with equal chances those of a crowded image are seldom seen.
    An image without text counts as having one. An epoch has `epoch_size` crops, by default as
    many as there are images.
    """

    def __init__(
        self, dataset: Any, power: float = 0.7, epoch_size: int | None = None, **kwargs: Any
    ) -> None:
        super().__init__(dataset, **kwargs)
        self.epoch_size = epoch_size or len(dataset)
        if epoch_size:
            self.num_samples = -(-epoch_size // self.world_size)
            self.total_size = self.num_samples * self.world_size
        counts = [
            sum(not instance['ignore'] for instance in dataset.get_data_info(index)['instances'])
            for index in range(len(dataset))
        ]
        self.weights = np.maximum(counts, 1) ** power

    def __iter__(self) -> Iterator[int]:
        rng = np.random.default_rng([self.seed, self.epoch])
        # Evenly spaced draws give each image its share of every epoch, to within one crop.
        draws = (np.arange(self.epoch_size) + rng.random()) / self.epoch_size
        indices = np.searchsorted(self.weights.cumsum(), draws * self.weights.sum())
        if self.shuffle:
            rng.shuffle(indices)
        return iter(np.resize(indices, self.total_size)[self.rank :: self.world_size].tolist())


@DATA_SAMPLERS.register_module()
class MixtureSampler(DefaultSampler):
    """Gives each part of a `ConcatDataset` its share of the crops, whatever its size.

    Args:
        shares: One for each part, in any unit.
        epoch_size: The crops in an epoch. A part shows all of its images before it repeats one.
        crops_per_image: An image comes this many times in a row, and is decoded once for them.
    """

    def __init__(
        self,
        dataset: Any,
        shares: Sequence[float],
        epoch_size: int,
        crops_per_image: int = 1,
        **kwargs: Any,
    ) -> None:
        super().__init__(dataset, **kwargs)
        self.sizes = [len(part) for part in getattr(dataset, 'datasets', [dataset])]
        if len(shares) != len(self.sizes) or min(shares) < 0 or not sum(shares):
            raise ValueError(f'shares must weigh each of {len(self.sizes)} data sets, got {shares}')
        self.epoch_size = epoch_size
        self.crops_per_image = crops_per_image
        self.num_samples = -(-epoch_size // self.world_size)
        images = -(-self.num_samples // crops_per_image) * self.world_size
        self.counts = np.diff(np.rint(np.cumsum([0, *shares]) / sum(shares) * images)).astype(int)

    def __iter__(self) -> Iterator[int]:
        firsts = np.cumsum([0, *self.sizes[:-1]])
        images = np.concatenate([first + self._draw(part) for part, first in enumerate(firsts)])
        np.random.default_rng([self.seed, self.epoch]).shuffle(images)
        own = images[self.rank :: self.world_size].repeat(self.crops_per_image)
        return iter(own[: self.num_samples].tolist())

    def _draw(self, part: int) -> np.ndarray:
        """This epoch's stretch of the part's endless row of shuffles."""
        size, count = self.sizes[part], self.counts[part]
        first, skipped = divmod(self.epoch * count, size)
        shuffles = [
            np.random.default_rng([self.seed, part, first + index]).permutation(size)
            for index in range((skipped + count) // size + 1)
        ]
        return np.concatenate(shuffles)[skipped : skipped + count]
