"""MATLAB files. They need SciPy, which is an extra."""

from pathlib import Path
from typing import Any

from ..extras import needing
from .base import LabelError


def variable_names(path: Path) -> str:
    with needing('matlab', f'Reading {path}'):
        from scipy.io import whosmat

    try:
        return ' '.join(name for name, _, _ in whosmat(path))
    except Exception:  # Not one of ours, or reading it will say what is wrong.
        return ''


def load_variables(path: Path, *names: str) -> dict[str, Any]:
    with needing('matlab', f'Reading {path}'):
        from scipy.io import loadmat

    try:
        loaded = loadmat(path, variable_names=names)
    except Exception as error:  # A damaged file can raise anything.
        raise LabelError(f'{path}: it is not a readable MATLAB file ({error})') from None
    return {name: loaded[name] for name in names if name in loaded}
