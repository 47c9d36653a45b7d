import copy

import pytest
import torch
from helpers import build
from mmengine.dataset import pseudo_collate
from mmocr.registry import DATASETS

from dbnetpp_plugin.datasets.collation import collate_crops


@pytest.mark.parametrize('sizes', [(64, 64, 64), (64, 32)])
def test_gives_the_model_what_pseudo_collate_does(sizes, config):
    dataset, crops = DATASETS.build(config.train_dataloader.dataset), []
    for index, size in enumerate(sizes):
        dataset.pipeline.transforms[2].size = size
        crops.append(dataset[index])
    results = []
    for collate in (collate_crops, pseudo_collate):
        batch = build('TextDetDataPreprocessor')(collate(copy.deepcopy(crops)))
        labels = [
            (sample.db_labels, sample.gt_instances.ignored) for sample in batch['data_samples']
        ]
        results.append((batch['inputs'], labels))
    torch.testing.assert_close(*results)
