"""Read the format that PyTorch wrote before its zip files, which its safe loader now refuses.

MMOCR publishes its models in it. A file holds five pickles, of which the fourth is the checkpoint
and the fifth lists its storages, and then each storage's length and bytes.
"""

from pathlib import Path
from typing import Any

import torch
from torch._weights_only_unpickler import Unpickler


def load_unzipped(path: Path) -> Any:
    """Onto the CPU, with the unpickler and the allow-list of `weights_only=True`."""
    storages: dict[str, torch.Tensor] = {}
    unclaimed_bytes = path.stat().st_size

    def allocate(reference: tuple[Any, ...]) -> torch.TypedStorage:
        nonlocal unclaimed_bytes
        _, kind, key, _, length, view = reference
        if key not in storages:
            unclaimed_bytes -= length * kind.dtype.itemsize
            if unclaimed_bytes < 0 or view is not None:
                raise ValueError('its storages do not fit the file')
            storages[key] = torch.zeros(length, dtype=kind.dtype)
        return storages[key]._typed_storage()

    with path.open('rb') as file:

        def unpickle() -> Any:
            unpickler = Unpickler(file, encoding='utf-8')
            unpickler.persistent_load = allocate  # type: ignore[method-assign, assignment]
            return unpickler.load()

        if unpickle() != torch.serialization.MAGIC_NUMBER:
            raise ValueError('PyTorch did not write it')
        _version, _system, checkpoint, keys = (unpickle() for _ in range(4))
        if sorted(keys) != sorted(storages):
            raise ValueError('it lacks some of its storages')
        for storage in map(storages.__getitem__, keys):
            header = file.read(8)
            read = file.readinto(storage.view(torch.uint8).numpy().data)
            if (header, read) != (len(storage).to_bytes(8, 'little'), storage.nbytes):
                raise ValueError('it is cut short')
    return checkpoint
