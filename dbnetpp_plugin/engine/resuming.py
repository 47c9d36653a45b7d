"""Where `--resume` continues from."""

import re
import zipfile
from contextlib import ExitStack
from pathlib import Path

from mmengine.hooks import Hook
from mmengine.optim import OptimWrapper
from mmengine.runner import Runner, find_latest_checkpoint
from mmengine.runner.checkpoint import CheckpointLoader

from .progress import continuing_by_samples, record_plan

_NUMBERED = re.compile(r'(?:epoch|iter)_(\d+)\.pth')


class ResumeHook(Hook):
    """Resumes a run that has a checkpoint, even though `load_from` names its first weights."""

    def __init__(self) -> None:
        self._resuming = ExitStack()

    def before_run(self, runner: Runner) -> None:
        if runner._has_loaded:
            return
        # Only training has built its optimiser by now.
        if not isinstance(runner.optim_wrapper, OptimWrapper):
            # A test scores the weights that it is given, whatever the config says about resuming.
            runner._resume = runner._resume and not runner._load_from
            return
        record_plan(runner)
        if runner._resume and (source := _checkpoint_to_resume(runner)):
            runner._load_from = str(source)
            # MMEngine loads the checkpoint between this call and `before_train`.
            self._resuming.enter_context(continuing_by_samples(runner))
        elif runner._resume:
            runner.logger.info(f'{runner.work_dir} holds no checkpoint, so the run starts anew')
            runner._resume = False

    def before_train(self, runner: Runner) -> None:
        self._resuming.close()
        runner.optim_wrapper.initialize_count_status(runner.model, runner.iter, runner.max_iters)


def _checkpoint_to_resume(runner: Runner) -> Path | str | None:
    work_dir, named = Path(runner.work_dir), runner._load_from
    if named and Path(named).resolve().parent == work_dir.resolve():
        return named
    own = last_whole_checkpoint(work_dir)
    return named if own is None and named and _is_unfinished_part_of(runner, named) else own


def last_whole_checkpoint(work_dir: Path) -> Path | str | None:
    """The one that `last_checkpoint` names, or else the latest whole one before it."""
    numbered = {
        int(match[1]): path
        for path in work_dir.glob('*.pth')
        if (match := _NUMBERED.fullmatch(path.name))
    }
    candidates = [numbered[step] for step in sorted(numbered, reverse=True)]
    if recorded := find_latest_checkpoint(str(work_dir)):
        if '://' in recorded:
            return recorded
        # By name first, as the folder may have moved. Later numbers belong to an earlier run.
        local = work_dir / Path(recorded).name
        earlier = candidates[candidates.index(local) :] if local in candidates else candidates
        candidates = [local, Path(recorded), *earlier]
    whole = next(filter(zipfile.is_zipfile, candidates), None)
    if whole is None and numbered:
        raise ValueError(f'Every checkpoint in {work_dir} is damaged; delete them to start anew')
    return whole


def _is_unfinished_part_of(runner: Runner, name: str) -> bool:
    """Whether a run of the same config stopped early there, as opposed to pretraining."""
    checkpoint = CheckpointLoader.load_checkpoint(name, map_location='cpu')
    if not {'optimizer', 'message_hub'} <= checkpoint.keys():
        return False
    meta, info = checkpoint['meta'], checkpoint['message_hub']['runtime_info']
    config_name = runner.experiment_name.removesuffix(runner.timestamp)
    is_same_config = re.fullmatch(rf'{re.escape(config_name)}\d+_\d+', meta['experiment_name'])
    return bool(is_same_config) and meta['iter'] < info['max_iters']
