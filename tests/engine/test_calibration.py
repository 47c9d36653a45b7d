"""The score threshold, from validation to checkpoints, testing, detecting and exports."""

import shutil
from pathlib import Path

import pytest
from helpers import interrupted, log_of, runner_for, train
from mmengine.hooks import Hook

from dbnetpp_plugin import TextDetector, cli
from dbnetpp_plugin.compat.safe_load import load_safely
from dbnetpp_plugin.model_info import ModelInfo

pytestmark = pytest.mark.slow


@pytest.fixture
def config(config, monkeypatch):
    """A barely trained model finds nothing, so validation is told which threshold is best."""
    monkeypatch.setattr('dbnetpp_plugin.engine.metric.calibrate', lambda *_: 0.62)
    return config


@pytest.fixture
def with_val(config, data_root, tmp_path):
    root = shutil.copytree(data_root, tmp_path / 'data')
    shutil.copy(root / 'textdet_train.json', root / 'textdet_val.json')
    config.val_dataloader.dataset.data_root = config.test_dataloader.dataset.data_root = str(root)
    return config


def threshold_in(path):
    return ModelInfo.from_json(load_safely(path)['meta']['model_info']).score_thr


def threshold_of_test(config, checkpoint, **overrides):
    runner = runner_for(config, load_from=str(checkpoint), **overrides)
    runner.test()
    assert len(runner.test_dataloader.dataset) == 3
    return runner.test_evaluator.metrics[0].score_thrs.item()


def test_the_last_checkpoint_carries_it_everywhere(with_val, tmp_path):
    runner = train(with_val)
    assert len(runner.val_dataloader.dataset) == 8
    checkpoint, exported = Path(runner.work_dir, 'epoch_2.pth'), tmp_path / 'a.safetensors'
    cli.main(['export', str(checkpoint), str(exported)])
    for model in (checkpoint, exported):
        assert TextDetector(model).info.score_thr == threshold_of_test(with_val, model) == 0.62
    assert threshold_of_test(with_val, checkpoint, test_evaluator__score_thr=0.4) == 0.4


def test_checkpoints_that_are_saved_by_step_or_as_the_best_carry_it(with_val):
    with_val.default_hooks.checkpoint.update(by_epoch=False, interval=99, save_best='auto')
    files = list(Path(train(with_val).work_dir).glob('*.pth'))
    assert [threshold_in(path) for path in files] == [0.62, 0.62]


def test_it_outlasts_resuming_but_not_fine_tuning(with_val, tmp_path):
    interrupted(with_val, 5, train_cfg__val_interval=1)
    checkpoint = Path(train(with_val, resume=True, train_cfg__val_begin=9).work_dir, 'epoch_2.pth')
    assert threshold_in(checkpoint) == 0.62
    with_val.update(load_from=str(checkpoint), work_dir=str(tmp_path / 'tuned'))
    train(with_val, train_cfg__val_begin=9)
    assert threshold_in(tmp_path / 'tuned' / 'epoch_2.pth') == 0.5


def test_a_run_killed_in_its_last_validation_gets_it_by_resuming(with_val):
    class Kill(Hook):
        def before_val(self, runner):
            raise KeyboardInterrupt

    runner = runner_for(with_val)
    runner.register_hook(Kill())
    with pytest.raises(KeyboardInterrupt):
        runner.train()
    assert train(with_val, resume=True).iter == runner.iter
    assert threshold_in(Path(runner.work_dir, 'epoch_2.pth')) == 0.62


def test_the_test_split_never_chooses_it(config):
    runner = train(config)
    assert 'the score threshold is not calibrated' in log_of(runner)
    assert threshold_in(Path(runner.work_dir, 'epoch_2.pth')) == 0.5


def test_a_threshold_in_the_config_turns_it_off(with_val):
    runner = train(with_val, val_evaluator__score_thr=0.4)
    assert threshold_in(Path(runner.work_dir, 'epoch_2.pth')) == 0.5
