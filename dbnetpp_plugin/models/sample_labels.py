"""The label maps of a data sample, wherever they are drawn."""

from typing import Any

import torch
from torch import Tensor

from ..geometry.labels import LabelSettings, draw_labels


def attach_labels(sample: Any, settings: LabelSettings) -> None:
    """Store the maps as a data field, which MMEngine moves to the device with the image."""
    sample.db_labels = _draw(sample, settings)
    sample.set_metainfo(dict(db_label_settings=settings))


def labels_of(sample: Any, settings: LabelSettings) -> Tensor:
    """uint8, (4, H, W): the attached maps, or fresh ones."""
    if 'db_labels' not in sample:
        return _draw(sample, settings)
    if sample.db_label_settings != settings:
        raise ValueError(
            f'DBLabels has {sample.db_label_settings}, but DBPlusLoss has {settings}. '
            'Give both the same values.'
        )
    return sample.db_labels


def _draw(sample: Any, settings: LabelSettings) -> Tensor:
    instances = sample.gt_instances
    ignored = instances.ignored.tolist()
    return torch.from_numpy(
        draw_labels(sample.img_shape[:2], instances.polygons, ignored, settings)
    )
