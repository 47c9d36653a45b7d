"""Read MMEngine's checkpoints without running code.

MMEngine pickles its log history, which PyTorch's safe loader refuses unless it is told the
types. It can go when MMEngine stores only tensors and plain data, and no old file matters.
"""

import json
import pickle
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmengine.logging import HistoryBuffer

from ..extras import InstallError, needing
from .unzipped_checkpoints import load_unzipped

# What `dbnetpp export` stores. It is not called `meta`, whose config MMOCR's inferencer would run.
EXPORTED = 'dbnetpp'


def load_safely(filename: str | Path, map_location: Any = None) -> dict[str, Any]:
    path = Path(filename).expanduser()
    if not path.is_file():
        raise FileNotFoundError(f'The checkpoint {path} does not exist')
    try:
        checkpoint = _read(path, map_location)
    except InstallError:
        raise
    except Exception as error:  # A damaged pickle can raise anything.
        # PyTorch's own text advises turning the safe loader off; the cause follows this mark.
        cause = str(error).rpartition('WeightsUnpickler error:')[2].strip().partition('\n')[0]
        raise ValueError(
            f'The checkpoint {path} is damaged, or holds more than tensors and plain data, '
            f'which could run code: {cause or type(error).__name__}'
        ) from None
    if not isinstance(checkpoint, dict):
        raise ValueError(f'{path} holds a {type(checkpoint).__name__}, not a checkpoint')
    # `Runner.resume` would execute this text, only to look for a setting of MMCV 1.
    if isinstance(checkpoint.get('meta'), dict):
        checkpoint['meta'].pop('config', None)
    return checkpoint


def _read(path: Path, map_location: Any) -> Any:
    if path.suffix == '.safetensors':
        with needing('train', 'A .safetensors file'):
            import safetensors
        with safetensors.safe_open(path, 'pt') as file:
            weights, metadata = {key: file.get_tensor(key) for key in file.keys()}, file.metadata()  # noqa: SIM118
        if EXPORTED not in (metadata or {}):
            return weights
        return {'state_dict': weights, EXPORTED: json.loads(metadata[EXPORTED])}
    with torch.serialization.safe_globals([(value, name) for name, value in _ALLOWED.items()]):
        if not zipfile.is_zipfile(path):
            return load_unzipped(path)
        return torch.load(path, map_location, weights_only=True)


def _history_statistic(owner: object, name: str) -> Callable[..., Any]:
    """Stands in for `getattr`, through which a pickle could reach any function."""
    if owner is not HistoryBuffer or name not in ('min', 'max', 'mean', 'current'):
        raise pickle.UnpicklingError(f'Unsupported attribute: {name}')
    return getattr(HistoryBuffer, name)


_NUMBER_TYPES = {type(np.dtype(code)) for code in '?bBhHiIlLqQefd'}
_ALLOWED: dict[str, Any] = {
    'builtins.getattr': _history_statistic,
    '_codecs.encode': str.encode,
    'builtins.bytes': bytes,
    'mmengine.logging.history_buffer.HistoryBuffer': HistoryBuffer,
    'numpy.ndarray': np.ndarray,
    'numpy.dtype': np.dtype,
    **{f'numpy.dtypes.{kind.__name__}': kind for kind in _NUMBER_TYPES},
    # Files that were written with NumPy 1 name the module `core`.
    **{
        f'numpy.{core}.multiarray.{name}': example.__reduce__()[0]
        for core in ('core', '_core')
        for name, example in (('_reconstruct', np.empty(0)), ('scalar', np.float64(0)))
    },
}


def meta_of(checkpoint: dict[str, Any]) -> dict[str, Any]:
    """What an export or a training run has stored beside the weights."""
    return checkpoint.get(EXPORTED) or checkpoint.get('meta') or {}
