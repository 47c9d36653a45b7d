"""MMOCR's other text detectors, with the plugin imported."""

import math

import pytest
from helpers import losses_of, train
from mmengine.hub import get_config

pytestmark = pytest.mark.slow

# Mask R-CNN and DRRG need mmcv's compiled operators.
CONFIGS = [
    'dbnet/dbnet_resnet18_fpnc_1200e_icdar2015',
    'fcenet/fcenet_resnet50-dcnv2_fpn_1500e_ctw1500',
    'panet/panet_resnet18_fpem-ffm_600e_ctw1500',
    'psenet/psenet_resnet50_fpnf_600e_icdar2015',
    'textsnake/textsnake_resnet50_fpn-unet_1200e_ctw1500',
]


def small_config(name, data_root, work_dir):
    config = get_config(f'mmocr::textdet/{name}.py')
    config.update(load_from=None, work_dir=str(work_dir), randomness=dict(seed=0))
    config.model.backbone.init_cfg = None
    config.train_cfg.update(max_epochs=1, val_interval=1)
    config.param_scheduler = None
    config.default_hooks.checkpoint.update(interval=-1, save_last=False)
    # TextSnake's decoder takes a minute over an untrained model's maps.
    config.model.det_head.postprocessor.update({'min_center_area': 1e9} if 'snake' in name else {})
    for split in ('train', 'val'):
        loader = config[f'{split}_dataloader']
        loader.update(batch_size=2, num_workers=0, persistent_workers=False)
        loader.dataset.update(data_root=str(data_root), indices=2)
        shrink(loader.dataset.pipeline)
    return config


def shrink(steps):
    for step in steps:
        if isinstance(step, list):
            shrink(step)
            continue
        for key in step.keys() & {'scale', 'size', 'target_size', 'target_scale', 'short_size'}:
            step[key] = 128 if isinstance(step[key], int) else (128, 128)
        shrink(step.get('transforms', []))


@pytest.mark.parametrize('name', CONFIGS)
def test_it_trains_a_step(name, data_root, tmp_path):
    # These two decode their maps with compiled operators.
    validates = not name.startswith(('panet', 'psenet'))
    runner = train(small_config(name, data_root, tmp_path), train_cfg__val_begin=2 - validates)
    (loss,) = losses_of(runner)
    assert math.isfinite(loss)
    assert ('val/icdar/hmean' in runner.message_hub.log_scalars) == validates


def test_drrg_gets_as_far_as_its_compiled_code(data_root, tmp_path):
    config = small_config('drrg/drrg_resnet50_fpn-unet_1200e_ctw1500', data_root, tmp_path)
    with pytest.raises(ImportError, match='lanms-neo'):
        train(config)
