"""Training, `mim test` and `detect` see the same pixels and give the same outlines."""

import json

import numpy as np
import pytest
from helpers import printed, runner_for, train, write_config, write_labels
from mmengine import Config
from mmocr.datasets.transforms import Resize
from mmocr.registry import DATASETS, TRANSFORMS
from PIL import Image

from dbnetpp_plugin import TextDetector, bundled, config_path
from dbnetpp_plugin.images.resizing import Scaling
from dbnetpp_plugin.model_info import ModelInfo


def outlines_of_test(runner):
    found, metric = [], runner.test_evaluator.metrics[0]

    def keep(_, samples):
        instances = samples[0]['pred_instances']
        pairs = zip(instances['polygons'], instances['scores'], strict=True)
        found.append([p.reshape(-1, 2) for p, score in pairs if score >= metric.score_thrs[0]])

    metric.process, metric.evaluate = keep, lambda _: {}
    runner.test()
    return found


@pytest.mark.slow
@pytest.mark.parametrize(('unit', 'passes'), [('word', 'adaptive'), ('line', 'one')])
def test_mim_test_and_detect_give_the_same_outlines(unit, passes, page, tmp_path):
    ink = np.dstack([0 * page[0], 255 - page[0][..., 0]])
    Image.fromarray(ink).save(tmp_path / 'transparent.png')
    Image.fromarray(page[0][80:140, :280]).save(tmp_path / 'small.jpg')
    words = [('PLAN', 50, 400, 300), ('Valve', 1060, 1096), ('Pump', 250, 1700)]
    Image.fromarray(printed((1900, 1800), words, 14)[0]).save(tmp_path / 'large.png')
    files = sorted(tmp_path.iterdir())
    write_labels(tmp_path, [dict(img_path=file.name, instances=[]) for file in files], 'val')
    runner = runner_for(
        Config.fromfile(config_path('dbnetpp_mobile_mixed.py')),
        work_dir=str(tmp_path / 'work'),
        load_from=bundled.NAME,
        model__det_head__postprocessor__unit=unit,
        test_dataloader=dict(dataset=dict(data_root=str(tmp_path), resize=dict(passes=passes))),
        default_hooks__fast_paths__test_precision='float32',
    )
    tiles = False if passes == 'one' else None
    detected = TextDetector(unit=unit, precision='float32', tiles=tiles)(files)
    for tested, found in zip(outlines_of_test(runner), detected, strict=True):
        assert len(tested) == len(found) > 0
        for one in tested:
            same = [other for other in found.polygons if other.shape == one.shape]
            assert min(np.abs(one - other).max() for other in same) < 0.1


@pytest.mark.slow
def test_a_named_setting_takes_effect_and_an_edit_of_the_pipeline_wins(config):
    dataset = config.train_dataloader.dataset
    assert DATASETS.build(dataset)[0]['inputs'].shape == (3, 64, 64)
    dataset.pipeline[2].size = 96
    assert DATASETS.build(dataset)[0]['inputs'].shape == (3, 96, 96)
    runner = runner_for(config, test_dataloader__dataset__resize__max_scale=0.5)
    for loader in (runner.val_dataloader, runner.test_dataloader):
        assert loader.dataset.pipeline.transforms[1].scaling == Scaling(160, 160, 0.5)


def test_the_labels_follow_the_head(config):
    runner = runner_for(config, model__det_head=dict(num_classes=2, nesting_levels=2))
    assert runner.train_dataloader.dataset[0]['data_samples'].db_labels.shape[1] == 4


@pytest.mark.slow
def test_a_checkpoint_carries_its_test_size_whatever_the_transform_is_called(config):
    TRANSFORMS.register_module('MyResize', force=True, module=Resize)
    resizing = dict(type='MyResize', scale=(300, 96), keep_ratio=True)
    config.test_dataloader.dataset.pipeline[1] = resizing
    runner = train(config, train_cfg=dict(max_epochs=None, max_iters=1))
    scaling = TextDetector(f'{runner.work_dir}/epoch_1.pth').info.scaling
    assert (scaling.short_side, scaling.long_side) == (96, 300)


OWN_BACKBONE = """
from dbnetpp_plugin.models.resnet import DeformableResNet
from mmocr.registry import MODELS
MODELS.register_module('OwnBackbone', force=True, module=type('Own', (DeformableResNet,), {}))
"""


@pytest.mark.slow
def test_a_backbone_of_ones_own_needs_its_config_named(config, page, tmp_path, monkeypatch):
    (tmp_path / 'own_backbone.py').write_text(OWN_BACKBONE)
    monkeypatch.syspath_prepend(tmp_path)
    config.custom_imports.imports.append('own_backbone')
    config.model.backbone.type = 'OwnBackbone'
    path = write_config(config, tmp_path / 'own.py')
    checkpoint = f'{train(Config.fromfile(path), train_cfg__max_iters=1).work_dir}/epoch_1.pth'
    with pytest.raises(ValueError, match='name its file with --config'):
        TextDetector(checkpoint)
    assert TextDetector(checkpoint, config=path)(page[0]).size == (600, 400)


def test_a_description_of_the_first_format_still_opens_and_a_later_one_says_so():
    first = dict(format=1, short_side=1024, long_side=4096, max_zoom=2, score_thr=0.65)
    first |= dict(decoder=dict(mask_thr=0.35), layout=dict(num_classes=2), classes=['a', 'b'])
    info = ModelInfo.from_json(json.dumps(first))
    assert info.scaling == Scaling(1024, 4096, 2, 'large') and info.classes == ('a', 'b')
    assert ModelInfo.from_json(info.to_json()) == info
    with pytest.raises(ValueError, match='a later release'):
        ModelInfo.from_json('{"format": 3}')
