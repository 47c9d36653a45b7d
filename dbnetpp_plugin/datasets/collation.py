"""Sending a batch of crops from a worker to the training process."""

from collections.abc import Sequence
from typing import Any

import torch
from mmengine.dataset import pseudo_collate
from mmengine.registry import FUNCTIONS
from torch.utils.data import default_collate


@FUNCTIONS.register_module()
def collate_crops(crops: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """`pseudo_collate` in three blocks of memory, as each is slow to pass between processes."""
    batch = pseudo_collate(crops)
    samples = batch['data_samples']
    if len({image.shape for image in batch['inputs']}) > 1 or 'db_labels' not in samples[0]:
        return batch
    labels = default_collate([sample.db_labels for sample in samples])
    flags = [sample.gt_instances.ignored for sample in samples]
    ignored = torch.cat(flags).split([len(part) for part in flags])
    for sample, maps, part in zip(samples, labels, ignored, strict=True):
        sample.db_labels, sample.gt_instances.ignored = maps, part
    return {**batch, 'inputs': default_collate(batch['inputs'])}
