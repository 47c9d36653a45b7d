"""Time the whole training loop, data loading included, beside stock MMOCR.

python benchmarks/training.py data/totaltext

Stock's compiled DCNv2 is built on first use, which on a GPU needs nvcc.
"""

import argparse
import multiprocessing
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from typing import NamedTuple

import torch
from mmengine import Config
from mmengine.hooks import Hook
from mmengine.hub import get_config
from mmengine.registry import MODELS
from mmengine.runner import Runner
from stock_dcn import compiled_dcnv2

from dbnetpp_plugin import config_path

STOCK_CONFIG = 'mmocr::textdet/dbnetpp/dbnetpp_resnet50-dcnv2_fpnc_1200e_icdar2015.py'
TARGETS = {'accelerate': 3, 'ours': 10}
HAS_GPU = torch.cuda.is_available()


class Result(NamedTuple):
    images_a_second: float
    peak_gibibytes: float
    waiting_share: float
    start_up_seconds: float


class Finished(Exception):
    pass


class Meter(Hook):
    """Ends the run early, so that it is configured as a long one."""

    priority = 'LOWEST'

    def __init__(self, warm_up: int, steps: int) -> None:
        self.warm_up, self.steps = warm_up, steps
        self.created = time.perf_counter()
        self.images = 0

    def after_train_iter(
        self, runner: Runner, batch_idx: int, data_batch: dict, outputs: dict
    ) -> None:
        done = runner.iter + 1 - self.warm_up
        self.images += len(data_batch['inputs']) if done > 0 else 0
        if done in (0, self.steps) and HAS_GPU:
            torch.cuda.synchronize()
        if done == 0:
            self.started = time.perf_counter()
        elif done == self.steps:
            seconds = time.perf_counter() - self.started
            waiting = runner.message_hub.get_scalar('train/data_time').mean(done) * done
            # Reserved memory, as CUDA graphs hide theirs from the allocated count.
            host_peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
            peak = torch.cuda.max_memory_reserved() if HAS_GPU else host_peak
            raise Finished(
                Result(
                    self.images / seconds,
                    peak / 2**30,
                    waiting / seconds,
                    self.started - self.created,
                )
            )


def configure(variant: str, amp: bool, data_root: str) -> Config:
    if variant == 'ours':
        config = Config.fromfile(config_path('dbnetpp_r50_dcnv2_totaltext.py'))
        config.train_dataloader.dataset.data_root = data_root
        return config
    config = get_config(STOCK_CONFIG)
    config.load_from = None
    dataset = config.train_dataloader.dataset
    dataset.datasets[0].data_root = data_root
    # As in MMOCR's own Total-Text config.
    dataset.pipeline.insert(2, dict(type='FixInvalidPolygon', min_poly_points=4))
    if variant == 'accelerate':
        import_module('dbnetpp_plugin.accelerate')
    else:
        MODELS.register_module('DCNv2', force=True, module=compiled_dcnv2())
    if amp:
        config.optim_wrapper.update(type='AmpOptimWrapper', loss_scale='dynamic')
    return config


def measure(variant: str, amp: bool, args: argparse.Namespace) -> Result:
    # This process was spawned, but the loader's workers are forked, as under mim.
    multiprocessing.set_start_method('fork', force=True)
    config = configure(variant, amp, args.data_root)
    config.model.backbone.init_cfg = None
    config.train_dataloader.update(batch_size=args.batch_size, num_workers=args.workers)
    config.update(val_cfg=None, val_dataloader=None, val_evaluator=None, log_level='WARNING')
    with tempfile.TemporaryDirectory() as config.work_dir:
        runner = Runner.from_cfg(config)
        runner.register_hook(Meter(args.warm_up, args.steps))
        try:
            runner.train()
        except Finished as finished:
            return finished.args[0]
    raise ValueError('the run is shorter than --steps')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('data_root', help="Total-Text in MMOCR's format")
    parser.add_argument('--batch-size', type=int, default=16)
    parser.add_argument('--workers', type=int, default=12)
    parser.add_argument('--warm-up', type=int, default=10, help='steps that are not timed')
    parser.add_argument('--steps', type=int, default=100)
    args = parser.parse_args()
    precisions = (False, True) if HAS_GPU else (False,)
    runs = [(variant, amp) for variant in ('stock', 'accelerate') for amp in precisions]
    print('| Run | Images/s | Peak memory, GiB | Waiting for data | Start-up, s | Ratio | Target |')
    print('|---|--:|--:|--:|--:|--:|--:|')
    best_stock = 0.0
    for variant, amp in [*runs, ('ours', False)]:
        # A process each, as `accelerate` replaces stock's classes.
        with ProcessPoolExecutor(1, multiprocessing.get_context('spawn')) as pool:
            speed, memory, waiting, start_up = pool.submit(measure, variant, amp, args).result()
        best_stock = max(best_stock, speed) if variant == 'stock' else best_stock
        verdict = f'{speed / best_stock:.1f}× | {TARGETS[variant]}×' if variant in TARGETS else '|'
        print(
            f'| {variant}{" --amp" * amp} | {speed:.2f} | {memory:.1f} | {waiting:.1%} '
            f'| {start_up:.0f} | {verdict} |',
            flush=True,
        )


if __name__ == '__main__':
    main()
