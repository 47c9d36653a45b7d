"""Probability maps to decode: a model's, and perfect ones."""

from collections.abc import Callable
from copy import deepcopy

import timing  # noqa: F401
import torch
from mmengine import Config
from mmengine.dataset import pseudo_collate
from mmengine.logging import MMLogger
from mmengine.runner import load_checkpoint
from mmocr.registry import DATASETS, MODELS
from mmocr.structures import TextDetDataSample

Prediction = tuple[torch.Tensor, TextDetDataSample]

MMLogger.get_instance('benchmark', log_level='ERROR')


@torch.no_grad()
def predict(
    config_path: str, checkpoint: str, split: str = 'test', count: int | None = None
) -> list[Prediction]:
    config = Config.fromfile(config_path)
    model = MODELS.build(config.model).eval().to('cuda' if torch.cuda.is_available() else 'cpu')
    load_checkpoint(model, checkpoint, 'cpu', strict=True, logger='current')
    labels = dict(ann_file=f'textdet_{split}.json', indices=count)
    dataset = DATASETS.build({**config.test_dataloader.dataset, **labels})
    batches = (model.data_preprocessor(pseudo_collate([dataset[i]])) for i in range(len(dataset)))
    return [(model(**batch)[0].cpu(), batch['data_samples'][0].cpu()) for batch in batches]


def perfect_map(sample: TextDetDataSample, loss: str = 'DBPlusLoss') -> torch.Tensor:
    # MMOCR overwrites the polygons that it is given.
    return MODELS.build(dict(type=loss)).get_targets([deepcopy(sample)])[0][0].clone()


def decode(postprocessor: Callable, predictions: list[Prediction]) -> list[TextDetDataSample]:
    """The samples, each with new `pred_instances`."""
    return [postprocessor(prob[None], [sample])[0] for prob, sample in predictions]
