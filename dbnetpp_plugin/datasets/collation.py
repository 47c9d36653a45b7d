"""Sending a batch of crops from a worker to the training process."""

from collections.abc import Sequence
from typing import Any

import torch
from mmengine.dataset import pseudo_collate
from mmengine.registry import FUNCTIONS
from torch.utils.data import default_collate


@FUNCTIONS.register_module()
def collate_crops(crops: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """`pseudo_collate` in a few blocks of memory, as each is slow to pass between processes."""
    batch = pseudo_collate(crops)
    samples = batch['data_samples']
    if len({image.shape for image in batch['inputs']}) > 1 or 'db_labels' not in samples[0]:
        return batch
    labels = default_collate([sample.db_labels for sample in samples])
    for sample, maps in zip(samples, labels, strict=True):
        sample.db_labels = maps
    instances = [sample.get('gt_instances', {}) for sample in samples]
    for field in ('ignored', 'labels'):
        if all(field in each for each in instances):
            parts = [each[field] for each in instances]
            joined = torch.cat(parts).split([len(part) for part in parts])
            for each, part in zip(instances, joined, strict=True):
                each[field] = part
    return {**batch, 'inputs': default_collate(batch['inputs'])}
