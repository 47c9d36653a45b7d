"""The label maps of a data sample, wherever they are drawn."""

from typing import Any

import torch
from torch import Tensor

from ..geometry.labels import LabelSettings, draw_labels
from ..geometry.ribbon_labels import draw_ribbon_labels


def attach_labels(sample: Any, settings: LabelSettings) -> None:
    """Store the maps as a data field, which MMEngine moves to the device with the image."""
    sample.db_labels = _draw(sample, settings)
    sample.set_metainfo(dict(db_label_settings=settings))


def labels_of(sample: Any, settings: LabelSettings) -> Tensor:
    """uint8, (planes, H, W) or (planes, maps, H, W): the attached maps, or fresh ones."""
    if 'db_labels' not in sample:
        return _draw(sample, settings)
    require_equal_settings(sample.db_label_settings, settings)
    return sample.db_labels


def require_equal_settings(of_transform: LabelSettings, of_loss: LabelSettings) -> None:
    if of_transform != of_loss:
        raise ValueError(
            f'DBLabels has {of_transform}, but DBPlusLoss has {of_loss}. Give both the same values.'
        )


def _draw(sample: Any, settings: LabelSettings) -> Tensor:
    instances = sample.gt_instances
    classes = classes_of(instances).tolist() if settings.layout.num_classes > 1 else None
    size, ignored = sample.img_shape[:2], instances.ignored.tolist()
    if settings.lines:
        if 'gt_lines' not in sample or 'ordered' not in sample:
            raise ValueError(
                "lines=True needs RandomTextCrop, and 'gt_lines' and 'ordered' among the "
                'meta_keys of PackTextDetInputs'
            )
        labels = (instances.polygons, ignored, sample.gt_lines, sample.ordered)
        return torch.from_numpy(draw_ribbon_labels(size, *labels, settings))
    try:
        return torch.from_numpy(draw_labels(size, instances.polygons, ignored, settings, classes))
    except ValueError as error:
        raise ValueError(f'{sample.get("img_path", "An image")}: {error}') from None


def classes_of(instances: Any) -> Any:
    if 'labels' not in instances:
        raise ValueError('With several classes, LoadOCRAnnotations needs with_label=True')
    return instances['labels']
