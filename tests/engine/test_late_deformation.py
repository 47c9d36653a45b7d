import pytest
from helpers import losses_of, train

pytestmark = pytest.mark.slow


def has_offsets(runner):
    return bool(runner.model.backbone.layer2[0].conv2.conv_offset.weight.any())


def late(begin):
    return dict(custom_hooks=[dict(type='LateDeformationHook', begin=begin)])


def test_until_it_begins_the_run_is_one_with_fixed_offsets(config):
    fixed = train(config, optim_wrapper__paramwise_cfg__custom_keys__conv_offset__lr_mult=0)
    never, halfway = train(config, **late(1)), train(config, **late(0.5))
    assert losses_of(never) == pytest.approx(losses_of(fixed), rel=1e-3)
    assert losses_of(halfway)[:4] == losses_of(never)[:4]
    assert has_offsets(halfway) and not has_offsets(never)


def test_offsets_that_are_already_trained_stay_in_use(config, tmp_path):
    config.load_from = train(config, work_dir=str(tmp_path / 'first')).work_dir + '/epoch_2.pth'
    assert losses_of(train(config, **late(1))) == losses_of(train(config))
