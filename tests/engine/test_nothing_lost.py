"""Checkpoints, resuming and divergence, through the real runner."""

import shutil
from pathlib import Path

import pytest
import torch
from helpers import interrupted, log_of, losses_of, runner_for, train

from dbnetpp_plugin.compat.safe_load import load_safely

pytestmark = pytest.mark.slow


def overflowing(config, steps, **overrides):
    runner = runner_for(config, **overrides)
    runner.model.backbone.conv1.register_forward_hook(
        lambda layer, _, out: out * torch.inf if layer.training and runner.iter in steps else out
    )
    return runner


def saved(work_dir):
    return sorted(path.name for path in Path(work_dir).glob('*.pth'))


@pytest.fixture
def pretrained(config, tmp_path):
    return train(config, work_dir=str(tmp_path / 'pretraining')).work_dir + '/epoch_2.pth'


@pytest.mark.parametrize('by_epoch', [True, False])
def test_a_resumed_run_ends_as_an_unbroken_one(by_epoch, config, pretrained, tmp_path):
    config.load_from = pretrained
    config.train_cfg.max_epochs = 3
    config.default_hooks.checkpoint.update(by_epoch=by_epoch, interval=1 if by_epoch else 6)
    seed = interrupted(config, 7, randomness__seed=None).seed
    resumed = train(config, resume=True, randomness__seed=None)
    unbroken = train(config, work_dir=str(tmp_path / 'unbroken'), randomness__seed=seed)
    last = 'epoch_3.pth' if by_epoch else 'iter_12.pth'
    ours, expected = (load_safely(Path(run.work_dir, last)) for run in (resumed, unbroken))
    assert f'resumed epoch: 1, iter: {4 if by_epoch else 6}' in log_of(resumed)
    for part in ('state_dict', 'ema_state_dict'):
        torch.testing.assert_close(ours[part], expected[part])
    assert losses_of(resumed) == losses_of(unbroken)


def test_resuming_before_the_first_checkpoint_starts_from_load_from(config, pretrained):
    expected = losses_of(train(config, load_from=pretrained))
    shutil.rmtree(config.work_dir)
    assert losses_of(train(config, load_from=pretrained, resume=True)) == expected


def test_load_from_can_still_name_the_checkpoint_to_resume(config, tmp_path):
    config.update(experiment_name='same', train_cfg=dict(config.train_cfg, max_epochs=3))
    train(config)
    config.update(load_from=f'{config.work_dir}/epoch_1.pth', resume=True)
    for work_dir in (config.work_dir, str(tmp_path / 'elsewhere')):
        assert interrupted(config, 4, work_dir=work_dir).epoch == 1
        assert not Path(tmp_path, 'elsewhere', 'epoch_1.pth').exists()


def test_a_run_made_longer_follows_the_longer_schedule(config, tmp_path):
    train(config)
    longer = train(config, resume=True, train_cfg__max_epochs=4)
    unbroken = train(config, work_dir=str(tmp_path / 'unbroken'), train_cfg__max_epochs=4)
    rates = [run.message_hub.get_scalar('train/lr').data[0][8:] for run in (longer, unbroken)]
    assert rates[0] == pytest.approx(rates[1]) and rates[0][0] > 0


@pytest.mark.parametrize(
    ('mishap', 'epoch'), [('cut short', 1), ('empty pointer', 2), ('moved', 2)]
)
def test_resumes_from_the_last_whole_checkpoint(mishap, epoch, config, tmp_path):
    config.train_cfg.max_epochs = 3
    work_dir = Path(interrupted(config, 9).work_dir)
    if mishap == 'cut short':
        (work_dir / 'epoch_2.pth').write_bytes((work_dir / 'epoch_2.pth').read_bytes()[:5000])
    elif mishap == 'empty pointer':
        (work_dir / 'last_checkpoint').write_text('')
    else:
        work_dir = work_dir.rename(tmp_path / 'moved')
    assert f'resumed epoch: {epoch},' in log_of(train(config, resume=True, work_dir=str(work_dir)))


def test_only_damaged_checkpoints_is_an_error_not_a_fresh_start(config):
    Path(config.work_dir).mkdir()
    Path(config.work_dir, 'epoch_1.pth').write_bytes(b'PK')
    with pytest.raises(ValueError, match='is damaged'):
        train(config, resume=True)


def test_the_old_checkpoint_goes_only_when_the_new_one_is_whole(config, monkeypatch):
    config.default_hooks.checkpoint.update(max_keep_ckpts=1, save_best='auto')
    interrupted(config, 4)
    with monkeypatch.context() as full_disk:
        full_disk.setattr('os.fsync', lambda _: (_ for _ in ()).throw(OSError('disk full')))
        with pytest.raises(OSError, match='disk full'):
            train(config, resume=True)
    assert saved(config.work_dir) == ['epoch_1.pth']
    train(config, resume=True)
    assert saved(config.work_dir) == ['best_icdar_hmean_epoch_2.pth', 'epoch_2.pth']


def test_a_slow_run_is_saved_by_the_clock(config):
    train(config, default_hooks__checkpoint=dict(interval=100, minutes=0))
    assert saved(config.work_dir) == ['epoch_1.pth', 'epoch_2.pth']


@pytest.mark.parametrize(('epochs', 'patience'), [(2, 10), (9, 10), (9, 3)])
def test_divergence_stops_the_run_and_keeps_the_good_checkpoint(epochs, patience, config):
    config.default_hooks.checkpoint.max_keep_ckpts = 1
    config.default_hooks.runtime_info.patience = patience
    runner = overflowing(config, range(5, 99), train_cfg__max_epochs=epochs)
    with pytest.raises(
        FloatingPointError, match=f'not been finite for {min(patience, 4 * epochs - 5)}'
    ):
        runner.train()
    assert saved(config.work_dir) == ['epoch_1.pth']


@pytest.mark.parametrize('step', [2, 7])
def test_one_overflow_leaves_no_trace_in_the_weights(step, config):
    overflowing(config, [step]).train()
    weights = load_safely(Path(config.work_dir, 'epoch_2.pth'))['state_dict']
    assert all(tensor.isfinite().all() for tensor in weights.values())


def test_losses_that_are_read_late_are_all_logged(config):
    assert losses_of(train(config, default_hooks__logger__interval=3)) == losses_of(train(config))


def test_checkpoints_hold_the_averaged_weights(config):
    runner, history = runner_for(config, custom_hooks__0__share=1), []
    bias = runner.model.det_head.binarize[6].bias
    runner.model.register_forward_pre_hook(lambda *_: history.append(bias.item()))
    runner.train()
    weights = load_safely(Path(config.work_dir, 'epoch_2.pth'))['state_dict']
    mean = (sum(history[1:8]) + bias.item()) / 8
    assert weights['det_head.binarize.6.bias'].item() == pytest.approx(mean, abs=1e-6)
    assert abs(mean - bias.item()) > 1e-5
