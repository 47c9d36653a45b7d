"""Where `--resume` continues from."""

import re
import zipfile
from pathlib import Path

from mmengine.runner import Runner, find_latest_checkpoint
from mmengine.runner.checkpoint import CheckpointLoader

from .progress import continuing_by_samples

_NUMBERED = re.compile(r'(?:epoch|iter)_(\d+)\.pth')


def resume_or_start(runner: Runner) -> None:
    """Resume this run if it has a checkpoint, even though `load_from` names its first weights."""
    work_dir, named = Path(runner.work_dir), runner._load_from
    if named and Path(named).resolve().parent == work_dir.resolve():
        source = named
    else:
        source = last_whole_checkpoint(work_dir)
        if source is None and named and _is_unfinished_part_of(runner, named):
            source = named
    if source is None:
        runner.logger.info(f'{work_dir} holds no checkpoint to resume, so the run starts anew')
        runner._resume = False
        if named:
            runner.load_checkpoint(named)
        return
    with continuing_by_samples(runner):
        runner.resume(str(source))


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
