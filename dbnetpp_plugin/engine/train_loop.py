"""MMEngine's epochs, fed by one unbroken stream of batches."""

import random
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

import numpy as np
import torch
from mmengine.registry import LOOPS
from mmengine.runner import EpochBasedTrainLoop, Runner
from torch.utils.data import DataLoader, Dataset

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
        max_epochs: int = 1,
        max_iters: int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(runner, dataloader, max_epochs, **kwargs)
        if not len(self.dataloader):
            raise ValueError('There are too few training images for one batch')
        if max_iters is not None:
            self._max_iters = max_iters
            self._max_epochs = -(-max_iters // len(self.dataloader))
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
        # The two counts disagree if the run was resumed with another batch size.
        first = first if 0 <= first <= len(self.dataloader) else 0
        if self._batches is None:
            self._batches = self._stream(first)
        for index in range(first, len(self.dataloader))[: max(0, self._max_iters - self._iter)]:
            self.run_iter(index, next(self._batches))
        self.runner.call_hook('after_train_epoch')
        self._epoch += 1

    def _stream(self, first: int) -> Iterator[Any]:
        loader = self.dataloader
        return iter(
            DataLoader(
                _SeededBatches(loader.dataset, loader.collate_fn),
                batch_size=None,
                sampler=self._orders(first),
                collate_fn=_unchanged,
                num_workers=loader.num_workers,
                prefetch_factor=loader.prefetch_factor,
                pin_memory=loader.pin_memory and torch.cuda.is_available(),
                timeout=loader.timeout,
                worker_init_fn=loader.worker_init_fn,
                multiprocessing_context=loader.multiprocessing_context,
            )
        )

    def _orders(self, first: int) -> Iterator[Order]:
        """Each coming batch's seed and indices."""
        sampler, seed = self.dataloader.sampler, self.runner.seed
        if hasattr(sampler, 'seed'):
            # Kept in checkpoints, as the sampler draws it before a resumed run's seed is known.
            hub = self.runner.message_hub
            sampler.seed = hub.runtime_info.get('sampler_seed', int(sampler.seed))
            hub.update_info('sampler_seed', sampler.seed)
        for epoch in count(self._epoch):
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
        seed, indices = order
        random.seed(seed)
        np.random.seed(seed)
        torch.default_generator.manual_seed(seed)
        return self.collate([self.dataset[index] for index in indices])


def _unchanged(batch: Any) -> Any:
    return batch
