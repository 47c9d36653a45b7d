"""Resuming with another batch size or precision."""

from pathlib import Path

import pytest
import torch
from helpers import interrupted, log_of, runner_for, train
from mmengine.hooks import Hook

from dbnetpp_plugin.compat.safe_load import load_safely

pytestmark = pytest.mark.slow


class Steps(Hook):
    """The images of the steps taken, and the rate at each count of images seen before."""

    def __init__(self, seen=0):
        self.seen, self.paths, self.rates = seen, [], {}

    def before_train_iter(self, runner, batch_idx, data_batch):
        self.rates[self.seen + len(self.paths)] = runner.optim_wrapper.get_lr()['lr'][0]
        self.paths += [sample.img_path for sample in data_batch['data_samples']]


def watched(config, seen=0, **overrides):
    runner, steps = runner_for(config, **overrides), Steps(seen)
    runner.register_hook(steps)
    runner.train()
    return steps


def assert_continues(resumed, unbroken, rate_factor=1):
    assert resumed.paths == unbroken.paths[resumed.seen :]
    common = sorted(resumed.rates.keys() & unbroken.rates.keys())
    assert len(common) > 1
    expected = [rate_factor * unbroken.rates[seen] for seen in common]
    assert [resumed.rates[seen] for seen in common] == pytest.approx(expected)


@pytest.fixture
def config(config):
    """Four epochs of four steps, with a warm-up that lasts beyond the interruption."""
    config.train_cfg.update(max_epochs=4, val_begin=99)
    config.param_scheduler[0].end = 10
    config.default_hooks.checkpoint.update(by_epoch=False, interval=2)
    return config


@pytest.fixture
def unbroken(config, tmp_path):
    unsaved = dict(interval=-1, save_last=False)
    return watched(config, work_dir=str(tmp_path / 'unbroken'), default_hooks__checkpoint=unsaved)


@pytest.mark.parametrize('batch_size', [1, 4])
@pytest.mark.parametrize('max_iters', [None, 16])
def test_another_batch_size_sees_the_remaining_samples(batch_size, max_iters, config, unbroken):
    config.train_cfg.max_iters = max_iters
    interrupted(config, 6)
    resumed = watched(config, 12, resume=True, train_dataloader__batch_size=batch_size)
    assert_continues(resumed, unbroken)
    assert len(list(Path(config.work_dir).glob('*.pth'))) == 3


@pytest.mark.parametrize('max_iters', [None, 16])
def test_the_batch_size_can_change_again(max_iters, config, unbroken):
    config.train_cfg.max_iters = max_iters
    interrupted(config, 6)
    interrupted(config, 4, resume=True, train_dataloader__batch_size=4)
    assert_continues(watched(config, 16, resume=True, train_dataloader__batch_size=1), unbroken)


def test_the_rate_follows_auto_scale_lr(config, unbroken):
    config.auto_scale_lr.update(enable=True, base_batch_size=2)
    interrupted(config, 6)
    resumed = watched(config, 12, resume=True, train_dataloader__batch_size=4)
    assert_continues(resumed, unbroken, rate_factor=2)


def test_a_checkpoint_of_version_0_2_resumes_with_a_larger_batch(config, unbroken):
    path = Path(interrupted(config, 12).work_dir, 'iter_12.pth')
    checkpoint = load_safely(path)
    for part in ('runtime_info', 'resumed_keys'):
        del checkpoint['message_hub'][part]['run_plan']
    torch.save(checkpoint, path)
    assert_continues(watched(config, 24, resume=True, train_dataloader__batch_size=4), unbroken)


@pytest.mark.parametrize(
    'loop',
    [
        dict(type='EpochBasedTrainLoop', max_epochs=4),
        dict(type='IterBasedTrainLoop', max_iters=16),
    ],
)
def test_mmengines_own_loops_resume_by_samples_too(loop, config, tmp_path):
    config.train_cfg = dict(loop, val_begin=99)
    config.log_processor.by_epoch = 'max_epochs' in loop
    config.default_hooks.checkpoint.update(by_epoch='max_epochs' in loop, interval=1)
    unbroken = watched(config, work_dir=str(tmp_path / 'unbroken'))
    interrupted(config, 8)
    resumed = watched(config, 16, resume=True, train_dataloader__batch_size=4)
    assert resumed.rates == pytest.approx({seen: unbroken.rates[seen] for seen in (16, 20, 24, 28)})


def test_a_run_that_ended_inside_an_epoch_goes_on_from_there(config, unbroken):
    config.default_hooks.checkpoint.update(by_epoch=True, interval=1)
    train(config, train_cfg__max_iters=6)
    assert watched(config, resume=True, train_cfg__max_iters=16).paths == unbroken.paths[12:]


@pytest.mark.parametrize('batch_size', [1, 2, 8])
def test_a_complete_run_says_so_and_keeps_its_checkpoints(batch_size, config):
    files = {path: path.read_bytes() for path in Path(train(config).work_dir).glob('*.pth')}
    again = train(config, resume=True, train_dataloader__batch_size=batch_size)
    assert 'already complete' in log_of(again)
    assert {path: path.read_bytes() for path in Path(again.work_dir).glob('*.pth')} == files


def test_a_run_cannot_end_before_its_checkpoint(config):
    interrupted(config, 12)
    with pytest.raises(ValueError, match='at step 12, but the run ends at step 8'):
        train(config, resume=True, train_cfg__max_epochs=2)


@pytest.mark.parametrize(
    ('before', 'after', 'scale'),
    [('bfloat16', 'float16', 64), ('float16', 'bfloat16', 1), ('float16', 'float16', 8)],
)
def test_the_loss_scale_suits_the_new_precision(before, after, scale, config):
    interrupted(config, 2, optim_wrapper=dict(dtype=before, loss_scale=dict(init_scale=8)))
    config.optim_wrapper.update(dtype=after, loss_scale=dict(init_scale=64))
    assert interrupted(config, 2, resume=True).optim_wrapper.loss_scaler.get_scale() == scale
