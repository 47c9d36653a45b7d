"""Time the whole training loop of R50-DCNv2, data loading included, beside MMOCR's.

python benchmarks/training.py data/totaltext

mmcv's compiled DCNv2 is built on first use, which on a GPU needs nvcc.
"""

import argparse
import multiprocessing
import os
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from typing import NamedTuple

import torch
from mmcv_dcn import OPERATORS
from mmengine import Config
from mmengine.hooks import Hook
from mmengine.hub import get_config
from mmengine.registry import MODELS
from mmengine.runner import Runner

from dbnetpp_plugin import config_path

MMOCR_CONFIG = 'mmocr::textdet/dbnetpp/dbnetpp_resnet50-dcnv2_fpnc_1200e_icdar2015.py'
HAS_GPU = torch.cuda.is_available()


class Row(NamedTuple):
    name: str
    amp: bool = False
    accelerates: bool = False
    # The options of `FastPathHook`, for a row that runs our config.
    fast_paths: dict | None = None


ROWS = {
    'mmocr': Row('MMOCR'),
    'mmocr-amp': Row('MMOCR with `--amp`', amp=True),
    'accelerate': Row("MMOCR's config with `accelerate`", amp=HAS_GPU, accelerates=True),
    'ours': Row('Ours', fast_paths=dict(compile=False)),
    'compiled': Row('Ours, compiled', fast_paths=dict(compile=True)),
}


class Result(NamedTuple):
    images_per_second: float
    peak_gibibytes: float
    waiting_share: float
    start_up_seconds: float


class Finished(Exception):
    pass


class Meter(Hook):
    """Times the steps of that many seconds, after half as long a warm-up, and ends the run."""

    priority = 'LOWEST'

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.created = time.perf_counter()
        self.first_step = self.started = 0.0
        self.images = self.steps = 0

    def after_train_iter(
        self, runner: Runner, batch_idx: int, data_batch: dict, outputs: dict
    ) -> None:
        self.first_step = self.first_step or now()
        if not self.started:
            # The warm-up also uses up the batches that the workers made during start-up.
            if time.perf_counter() - self.first_step >= self.seconds / 2:
                self.started = now()
            return
        self.images += len(data_batch['inputs'])
        self.steps += 1
        if time.perf_counter() - self.started >= self.seconds:
            raise Finished(self.result(runner, now() - self.started))

    def result(self, runner: Runner, seconds: float) -> Result:
        waiting = runner.message_hub.get_scalar('train/data_time').mean(self.steps) * self.steps
        host_peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
        peak = torch.cuda.max_memory_reserved() if HAS_GPU else host_peak
        start_up = self.first_step - self.created
        return Result(self.images / seconds, peak / 2**30, waiting / seconds, start_up)


def now() -> float:
    """The time when the device has done all that it was asked."""
    if HAS_GPU:
        torch.cuda.synchronize()
    return time.perf_counter()


def configure(row: Row, args: argparse.Namespace) -> Config:
    if row.fast_paths is not None:
        config = Config.fromfile(config_path('dbnetpp_r50_dcnv2_totaltext.py'))
        config.train_dataloader.dataset.data_root = args.data_root
        config.default_hooks.fast_paths.update(row.fast_paths)
        config.train_dataloader.dataset.crop.size = args.size
        return config
    config = get_config(MMOCR_CONFIG)
    config.load_from = None
    dataset = config.train_dataloader.dataset
    dataset.datasets[0].data_root = args.data_root
    for transform in dataset.pipeline:
        transform.update({key: (args.size,) * 2 for key in transform.keys() & {'scale', 'size'}})
    # As in MMOCR's own Total-Text config.
    dataset.pipeline.insert(2, dict(type='FixInvalidPolygon', min_poly_points=4))
    if row.accelerates:
        import_module('dbnetpp_plugin.accelerate')
    else:
        MODELS.register_module('DCNv2', force=True, module=OPERATORS[args.dcn]())
    if row.amp:
        config.optim_wrapper.update(type='AmpOptimWrapper', loss_scale='dynamic')
    return config


def measure(row: Row, args: argparse.Namespace) -> Result:
    # This process was spawned, but the loader's workers are forked, as under mim.
    multiprocessing.set_start_method('fork', force=True)
    config = configure(row, args)
    config.model.backbone.init_cfg = None
    config.train_dataloader.update(batch_size=args.batch_size, num_workers=args.workers)
    config.update(val_cfg=None, val_dataloader=None, val_evaluator=None, log_level='WARNING')
    with tempfile.TemporaryDirectory() as config.work_dir:
        runner = Runner.from_cfg(config)
        runner.register_hook(Meter(args.seconds))
        try:
            runner.train()
        except Finished as finished:
            if (row.fast_paths or {}).get('compile') and not runner.model.compiled_losses:
                raise RuntimeError('The compiled step failed its check') from None
            return finished.args[0]
    raise ValueError('The run is shorter than --seconds')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('data_root', help="a data set in MMOCR's format")
    parser.add_argument('--batch-size', type=int, default=16)
    parser.add_argument('--size', type=int, default=640, help="the crops' side")
    parser.add_argument('--workers', type=int, default=min(12, os.cpu_count() - 1))
    parser.add_argument('--seconds', type=float, default=8, help='to time each row for')
    parser.add_argument('--dcn', choices=OPERATORS, default='mmcv', help="MMOCR's operator")
    usual_rows = list(ROWS) if HAS_GPU else ['mmocr', 'accelerate', 'ours']
    parser.add_argument('--rows', nargs='+', choices=ROWS, default=usual_rows)
    args = parser.parse_args()
    print('| Run | Images/s | Ratio | Peak memory, GiB | Waiting for data | Start-up, s |')
    print('|---|--:|--:|--:|--:|--:|')
    mmocr_best = 0.0
    for key in args.rows:
        # A process each, as `accelerate` replaces MMOCR's classes.
        with ProcessPoolExecutor(1, multiprocessing.get_context('spawn')) as pool:
            speed, memory, waiting, start_up = pool.submit(measure, ROWS[key], args).result()
        is_peer = key.startswith('mmocr')
        mmocr_best = max(mmocr_best, speed) if is_peer else mmocr_best
        ratio = f'{speed / mmocr_best:.1f}×' if mmocr_best and not is_peer else ''
        print(
            f'| {ROWS[key].name} | {speed:.2f} | {ratio} | {memory:.1f} | {waiting:.0%} '
            f'| {start_up:.0f} |',
            flush=True,
        )


if __name__ == '__main__':
    main()
