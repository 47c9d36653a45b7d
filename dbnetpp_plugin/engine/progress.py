"""Continuing a run from the samples that it has seen, whatever the batch size and ranks are now."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from fractions import Fraction
from typing import Any, NamedTuple

from mmengine.runner import EpochBasedTrainLoop, Runner
from wrapt import ObjectProxy

# The entry of the message hub, which every checkpoint stores.
_PLAN = 'run_plan'


class _Plan(NamedTuple):
    """What a run's step numbers mean."""

    epoch_samples: int
    epoch_steps: int
    # `max_iters` or `max_epochs`, as the config gives it.
    length: tuple[str, int]
    # The steps of the whole run, as the schedulers count them.
    schedule_steps: int


def record_plan(runner: Runner) -> None:
    runner.message_hub.update_info(_PLAN, _plan_of(runner)._asdict())


def set_max_iters(loop: Any, max_iters: int) -> None:
    loop._max_iters = max_iters
    if isinstance(loop, EpochBasedTrainLoop):
        loop._max_epochs = math.ceil(max_iters / len(loop.dataloader))


@contextmanager
def continuing_by_samples(runner: Runner) -> Iterator[None]:
    """Wraps `Runner.resume`, which restores step numbers that may now mean something else."""
    plan = _plan_of(runner)
    schedulers = runner.param_schedulers if isinstance(runner.param_schedulers, list) else []
    new_states = [deepcopy(scheduler.state_dict()) for scheduler in schedulers]
    new_groups = [
        {key: value for key, value in group.items() if key != 'params'}
        for group in runner.optim_wrapper.param_groups
    ]
    del runner.message_hub.runtime_info[_PLAN]
    yield
    saved = _saved_plan(runner, plan)
    _convert_steps(runner, saved, plan)
    if saved.length == plan.length:
        plan = plan._replace(schedule_steps=saved.schedule_steps)
        _scale_rates(runner, schedulers, new_groups)
        if schedulers and plan.schedule_steps != runner.max_iters:
            runner.param_schedulers = [
                each if each.by_epoch else _PacedScheduler(each, runner, plan.schedule_steps)
                for each in schedulers
            ]
    else:
        # With the restored schedule, a run that is made longer would go on at a rate of 0.
        runner.logger.info(f'The run is now {runner.max_iters} steps long; its schedule follows')
        for scheduler, state in zip(schedulers, new_states, strict=True):
            scheduler.load_state_dict(state)
        for group, settings in zip(runner.optim_wrapper.param_groups, new_groups, strict=True):
            group.update(settings)
        _replay(runner, schedulers)
    runner.message_hub.update_info(_PLAN, plan._asdict())


def _plan_of(runner: Runner) -> _Plan:
    loop, loader = runner.train_loop, runner.train_dataloader
    counts_steps = getattr(loop, 'counts_steps', not isinstance(loop, EpochBasedTrainLoop))
    unit = 'max_iters' if counts_steps else 'max_epochs'
    samples = getattr(loader.sampler, 'epoch_size', len(loader.dataset))
    return _Plan(samples, len(loader), (unit, getattr(loop, unit)), loop.max_iters)


def _saved_plan(runner: Runner, current: _Plan) -> _Plan:
    info = runner.message_hub.runtime_info
    if _PLAN in info:
        return _Plan(**info[_PLAN])
    # Checkpoints of MMOCR and of version 0.2 give only the run's length.
    unit, steps = current.length[0], info.setdefault('max_iters', runner.max_iters)
    epochs = info.get('max_epochs', runner.max_epochs)
    fits = unit == 'max_iters' and epochs in (1, math.ceil(steps / current.epoch_steps))
    epoch_steps = current.epoch_steps if fits else math.ceil(steps / epochs)
    length = (unit, steps if unit == 'max_iters' else epochs)
    return _Plan(current.epoch_samples, epoch_steps, length, steps)


def _convert_steps(runner: Runner, saved: _Plan, plan: _Plan) -> None:
    """Count the steps taken, and a length in steps, in batches of the present size."""
    loop, saved_step = runner.train_loop, runner.iter
    ratio = Fraction(plan.epoch_steps, saved.epoch_steps)
    saved_end = runner.message_hub.get_info('max_iters')
    if plan.length[0] == 'max_iters':
        ratio *= Fraction(saved.epoch_samples, plan.epoch_samples)
        if saved.length == plan.length:
            set_max_iters(loop, math.ceil(saved_end * ratio))
    # Rounding down repeats part of a batch, and never skips a sample.
    is_finished = saved_step == saved_end and saved.length == plan.length
    loop._iter = loop.max_iters if is_finished else math.floor(saved_step * ratio)
    if loop.iter > loop.max_iters:
        raise ValueError(
            f'The checkpoint in {runner.work_dir} is at step {loop.iter}, but the run ends at step '
            f'{loop.max_iters}. Raise train_cfg.{plan.length[0]}, or choose another work folder.'
        )
    if loop.iter == loop.max_iters:
        runner.logger.info('The run is already complete')
        loop._epoch = loop.max_epochs
    elif isinstance(loop, EpochBasedTrainLoop):
        # A checkpoint from an epoch's last step has that epoch's end still ahead of it.
        done = Fraction(loop.iter, plan.epoch_steps)
        loop._epoch = min(max(loop.epoch, math.ceil(done) - 1), math.floor(done))
    if ratio != 1:
        runner.logger.info(
            f'An epoch now has {plan.epoch_steps} steps instead of {saved.epoch_steps}, so step '
            f'{saved_step} continues as step {loop.iter} of {loop.max_iters}'
        )


def _scale_rates(runner: Runner, schedulers: list[Any], new_groups: list[dict[str, Any]]) -> None:
    """Follow a base rate that has changed, as it does with `--auto-scale-lr`."""
    groups = runner.optim_wrapper.param_groups
    for index, (group, new) in enumerate(zip(groups, new_groups, strict=True)):
        # Without a schedule, the rate in use is the base rate.
        key = 'initial_lr' if 'initial_lr' in group else 'lr'
        base = new.get('initial_lr', new['lr'])
        if group[key] not in (0, base):
            group['lr'] *= base / group[key]
            group[key] = base
            for scheduler in schedulers:
                if scheduler.param_name == 'lr':
                    scheduler.base_values[index] = base


def _replay(runner: Runner, schedulers: list[Any]) -> None:
    epoch_steps = len(runner.train_dataloader)
    with warnings.catch_warnings():
        warnings.filterwarnings('ignore', 'Detected call of')
        for step in range(1, runner.iter + 1):
            ends_epoch = step % epoch_steps == 0 and step // epoch_steps <= runner.epoch
            for scheduler in schedulers:
                if ends_epoch or not scheduler.by_epoch:
                    scheduler.step()


class _PacedScheduler(ObjectProxy):
    """Steps as often as it takes to stay at the same share of the run."""

    def __init__(self, scheduler: Any, runner: Runner, steps: int) -> None:
        super().__init__(scheduler)
        self._self_runner, self._self_steps = runner, steps

    def step(self) -> None:
        runner = self._self_runner
        while self._global_step < (runner.iter + 1) * self._self_steps // runner.max_iters:
            self.__wrapped__.step()
