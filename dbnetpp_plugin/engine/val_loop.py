"""Validating on held-out images."""

from copy import deepcopy
from pathlib import Path
from typing import Any

from mmengine.registry import LOOPS
from mmengine.runner import Runner, ValLoop

from ..config_search import dataset_configs

TEST_LABELS, VAL_LABELS = 'textdet_test.json', 'textdet_val.json'


@LOOPS.register_module()
class HeldOutValLoop(ValLoop):
    """`ValLoop` that reads `textdet_val.json` in place of `textdet_test.json`, where it exists."""

    def __init__(self, runner: Runner, dataloader: Any, *args: Any, **kwargs: Any) -> None:
        if isinstance(dataloader, dict):
            dataloader = deepcopy(dataloader)
            for dataset in dataset_configs(dataloader):
                labels = labels_path(dataset)
                if labels.name == TEST_LABELS and labels.with_name(VAL_LABELS).exists():
                    dataset['ann_file'] = str(Path(dataset['ann_file']).with_name(VAL_LABELS))
        super().__init__(runner, dataloader, *args, **kwargs)


def labels_path(dataset: dict[str, Any]) -> Path:
    return Path(dataset.get('data_root') or '', dataset['ann_file'])
