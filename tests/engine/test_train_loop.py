import multiprocessing

import pytest
from helpers import losses_of, runner_for, train
from mmengine.hooks import Hook

pytestmark = pytest.mark.slow


class Recorder(Hook):
    def __init__(self):
        self.paths, self.workers = {}, set()

    def before_train_iter(self, runner, batch_idx, data_batch):
        paths = [sample.img_path for sample in data_batch['data_samples']]
        self.paths.setdefault(runner.epoch, []).extend(paths)
        self.workers |= {worker.pid for worker in multiprocessing.active_children()}


def test_one_stream_gives_each_epoch_every_image_in_a_new_order(config):
    config.train_dataloader.sampler.type = 'DefaultSampler'
    runner, recorder = runner_for(config, train_dataloader__num_workers=2), Recorder()
    runner.register_hook(recorder)
    runner.train()
    first, second = recorder.paths.values()
    assert len(set(first)) == 8 and sorted(first) == sorted(second) and first != second
    assert len(recorder.workers) == 2 and not multiprocessing.active_children()
    assert losses_of(runner) == pytest.approx(losses_of(train(config)), rel=1e-3)


def test_max_iters_ends_inside_an_epoch(config):
    runner = train(config, train_cfg__max_iters=10)
    assert (runner.iter, runner.epoch, len(losses_of(runner))) == (10, 3, 10)


def test_too_few_images_for_a_batch(config):
    with pytest.raises(ValueError, match='too few training images'):
        train(config, train_dataloader__batch_size=9, train_dataloader__drop_last=True)
