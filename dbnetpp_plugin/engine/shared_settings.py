"""Passing on what a config states once, to the other parts that must agree with it."""

from typing import Any

from mmengine.runner import Runner
from mmocr.registry import TRANSFORMS

from ..config_search import configs_of_type, dataset_configs
from ..models.sample_labels import require_equal_settings
from .components import components_with


def share_settings(runner: Runner) -> None:
    """Complete the loaders' configs, which are not built yet. A value that they give wins."""
    loaders = (runner._train_dataloader, runner._val_dataloader, runner._test_dataloader)
    for loss in components_with(runner.model, 'label_settings'):
        _share_labels(loss.label_settings, loaders)
    resize = test_resize(runner.cfg)
    for dataset in dataset_configs(loaders[1]) + dataset_configs(loaders[2]):
        if any(configs_of_type(dataset, 'ResizeForTest')) and dataset['type'] == 'TextDetDataset':
            dataset['resize'] = resize | (dataset.get('resize') or {})


def test_resize(config: Any) -> dict[str, Any]:
    """The test set's named `resize`, which validation follows."""
    dataset = next(iter(dataset_configs(config.get('test_dataloader'))), {})
    limit = dict(max_scale=config['max_zoom']) if 'max_zoom' in config else {}
    return {**(dataset.get('resize') or {}), **limit}


def _share_labels(settings: Any, loaders: tuple[Any, ...]) -> None:
    arguments = {**vars(settings), **vars(settings.layout)}
    del arguments['layout']
    for step in configs_of_type(loaders[0], 'DBLabels'):
        step.update(arguments | step)
        require_equal_settings(TRANSFORMS.build(step).settings, settings)
    for step in (
        configs_of_type(loaders, 'LoadOCRAnnotations') if arguments['num_classes'] > 1 else ()
    ):
        step.setdefault('with_label', True)
    for step in configs_of_type(loaders[0], 'PackTextDetInputs') if settings.lines else ():
        step['meta_keys'] = (
            *step.get('meta_keys', ('img_path', 'img_shape')),
            'gt_lines',
            'ordered',
        )
