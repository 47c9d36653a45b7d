"""MMEngine's epochs, fed by one unbroken stream of batches."""

import random
from collections.abc import Callable, Iterator
from itertools import count, cycle
from typing import Any

import numpy as np
import torch
from mmengine.registry import LOOPS
from mmengine.runner import EpochBasedTrainLoop, Runner
from torch.utils.data import DataLoader, Dataset, get_worker_info

from .allocator import keep_freed_memory
from .progress import set_max_iters

Order = tuple[int, list[int]]


@LOOPS.register_module()
class StreamingTrainLoop(EpochBasedTrainLoop):
    """`EpochBasedTrainLoop` whose workers run ahead into the next epoch.

    A batch depends only on the seed, the rank and the step. So a resumed run sees the batches
    that an unbroken one would, without loading the past ones.

    Args:
        max_iters: The run's length in steps, which takes the place of `max_epochs`.
    """

    def __init__(
        self,
        runner: Runner,
        dataloader: DataLoader | dict[str, Any],
        max_epochs: int | None = 1,
        max_iters: int | None = None,
        **kwargs: Any,
    ) -> None:
        if max_epochs is None and max_iters is None:
            raise ValueError('train_cfg needs max_epochs or max_iters')
        super().__init__(runner, dataloader, max_epochs or 1, **kwargs)
        if not len(self.dataloader):
            raise ValueError('There are too few training images for one batch')
        self.counts_steps = max_iters is not None
        if max_iters is not None:
            set_max_iters(self, max_iters)
        self._batches: Iterator[Any] | None = None

    def run(self) -> torch.nn.Module:
        try:
            return super().run()
        finally:
            self._batches = None  # Ends the workers.

    def run_epoch(self) -> None:
        self.runner.call_hook('before_train_epoch')
        self.runner.model.train()
        first = self._iter - self._epoch * len(self.dataloader)
        if self._batches is None:
            self._batches = self._stream(first)
        for index in range(first, len(self.dataloader))[: self._max_iters - self._iter]:
            self.run_iter(index, next(self._batches))
        self.runner.call_hook('after_train_epoch')
        self._epoch += 1

    def _stream(self, first: int) -> Iterator[Any]:
        loader = self.dataloader
        # MMOCR's `vis_scheduler` passes a list, of one batch unless it is told the data set's size.
        if isinstance(loader, list):
            if len(loader) == 1:
                self.runner.logger.warning('An epoch has one step here; add --dataset-size IMAGES')
            return cycle(loader)
        return iter(
            DataLoader(
                _SeededBatches(loader.dataset, loader.collate_fn),
                batch_size=None,
                sampler=self._orders(self._epoch, first),
                collate_fn=_unchanged,
                num_workers=loader.num_workers,
                prefetch_factor=loader.prefetch_factor,
                pin_memory=loader.pin_memory and torch.cuda.is_available(),
                timeout=loader.timeout,
                worker_init_fn=loader.worker_init_fn,
                multiprocessing_context=loader.multiprocessing_context,
            )
        )

    def _orders(self, first_epoch: int, first: int) -> Iterator[Order]:
        """Each coming batch's seed and indices."""
        sampler, seed = self.dataloader.sampler, self.runner.seed
        if hasattr(sampler, 'seed'):
            # Kept in checkpoints, as the sampler draws it before a resumed run's seed is known.
            hub = self.runner.message_hub
            sampler.seed = hub.runtime_info.get('sampler_seed', int(sampler.seed))
            hub.update_info('sampler_seed', sampler.seed)
        for epoch in count(first_epoch):
            if hasattr(sampler, 'set_epoch'):
                sampler.set_epoch(epoch)
            batches = zip(range(len(self.dataloader)), self.dataloader.batch_sampler, strict=False)
            # A list, as hooks reset the sampler's epoch while the stream is ahead of them.
            for index, indices in list(batches)[first:]:
                entropy = np.random.SeedSequence([seed, self.runner.rank, epoch, index])
                yield int(entropy.generate_state(1)[0]), indices
            first = 0


class _SeededBatches(Dataset):
    def __init__(self, dataset: Dataset, collate: Callable[[list[Any]], Any]) -> None:
        self.dataset = dataset
        self.collate = collate

    def __getitem__(self, order: Order) -> Any:
        if get_worker_info():
            keep_freed_memory()
        seed, indices = order
        random.seed(seed)
        np.random.seed(seed)
        torch.default_generator.manual_seed(seed)
        return self.collate([self.dataset[index] for index in indices])


def _unchanged(batch: Any) -> Any:
    return batch
