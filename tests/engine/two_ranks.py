"""One of the two processes of test_distributed.py."""

import sys
from pathlib import Path

import torch
from mmengine import Config
from mmengine.hooks import Hook
from mmengine.runner import Runner

from dbnetpp_plugin.engine import fast_paths


class Recorder(Hook):
    def __init__(self):
        self.crops, self.paths = [], []

    def before_train_iter(self, runner, batch_idx, data_batch):
        self.crops += data_batch['inputs']
        self.paths += [sample.img_path for sample in data_batch['data_samples']]


def disagree(*_):
    raise ArithmeticError('only on the second rank')


if __name__ == '__main__':
    config = Config.fromfile(sys.argv[1])
    config.launcher = 'pytorch'
    runner, recorder = Runner.from_cfg(config), Recorder()
    runner.register_hook(recorder)
    if runner.rank == 1:
        fast_paths._require_agreement = disagree
    trained = set()
    for name, parameter in runner.model.module.named_parameters():
        parameter.register_hook(lambda _, name=name: trained.add(name))
    runner.train()
    config.update(load_from=f'{runner.work_dir}/epoch_2.pth', experiment_name='test')
    config.default_hooks.visualization.enable = True
    config.visualizer.update(name='pictures', save_dir=f'{runner.work_dir}/pictures')
    (averaging,) = (hook for hook in runner.hooks if hasattr(hook, 'ema_model'))
    torch.distributed.barrier()
    torch.save(
        dict(
            crops=torch.stack(recorder.crops),
            paths=recorder.paths,
            weights=dict(runner.model.module.named_parameters()),
            averaged=averaging.ema_model.module.state_dict(),
            precision=str(runner.optim_wrapper.cast_dtype),
            trained=sorted(trained),
            metrics=Runner.from_cfg(config).test(),
        ),
        Path(runner.work_dir, f'rank{runner.rank}.pt'),
    )
    torch.distributed.destroy_process_group()
