"""Where a prepared set and its images are, so that they can be moved together."""

import inspect
from pathlib import Path


def relative_path(path: Path, out: Path) -> str:
    # On Windows, no relative path leads to another drive.
    return (path.relative_to(out, walk_up=True) if path.anchor == out.anchor else path).as_posix()


def find_set(written_in: str) -> str:
    """The folder of the config that calls this, if it holds labels, or else `written_in`.

    So the config works both where the set has been moved and where only the config was copied.
    MMEngine gives a config no `__file__`, and its `fileDirname` breaks on a path with a quote.
    """
    folder = Path(inspect.stack(0)[1].filename).resolve().parent
    return str(folder) if any(folder.glob('textdet_*.json')) else written_in
