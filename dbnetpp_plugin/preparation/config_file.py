"""A short config for a prepared data set."""

import re
import zlib
from collections.abc import Collection
from pathlib import Path

from ..files import atomic_write

_HEADER = '# `dbnetpp prepare` rewrites this file only while it is unedited (checksum {:08x}).\n'
# MMEngine evaluates `_base_` on its own, so an import at the top would not reach it.
_BASES = """_base_ = [
    __import__('dbnetpp_plugin').config_path('_base_/r18_dcnv2.py'),  # or r50_dcnv2.py
    __import__('dbnetpp_plugin').config_path('_base_/datasets/common.py'),
]
"""


def config_path_in(out: Path) -> Path:
    return out / f'dbnetpp_{re.sub(r"[^0-9A-Za-z_]+", "_", out.name)}.py'


def write_config(out: Path, splits: Collection[str], quads: bool, num_classes: int) -> bool:
    """Return False if the file has been edited, and is therefore kept."""
    path = config_path_in(out)
    if path.exists():
        old = path.read_text(encoding='utf-8', errors='replace')
        if old != _signed(old.partition('\n')[2]):
            return False
    with atomic_write(path) as (part,):
        part.write_text(_signed(_body(out, splits, quads, num_classes)), encoding='utf-8')
    return True


def _signed(body: str) -> str:
    return _HEADER.format(zlib.crc32(body.encode())) + body


def _body(out: Path, splits: Collection[str], quads: bool, num_classes: int) -> str:
    # MMEngine would expand {{ … }} even inside a string.
    root = repr(str(out)).replace('{', r'\x7b')
    lines = [
        _BASES,
        f'data_root = {root}',
        'train_dataloader = dict(dataset=dict(data_root=data_root))',
    ]
    if scored := [split for split in ('val', 'test') if split in splits]:
        for loader, split in (('val', scored[0]), ('test', scored[-1])):
            labels = f"data_root=data_root, ann_file='textdet_{split}.json'"
            lines.append(f'{loader}_dataloader = dict(dataset=dict({labels}))')
    else:
        lines += [f'{s}_dataloader = {s}_cfg = {s}_evaluator = None' for s in ('val', 'test')]
    head = ["postprocessor=dict(text_repr_type='quad')"] if quads else []
    if num_classes > 1:
        head.append(f'num_classes={num_classes}')
        # Colour may be what tells two classes apart.
        lines.append("train_dataloader['dataset']['crop'] = dict(max_hue=0)")
    if head:
        lines.append(f'model = dict(det_head=dict({", ".join(head)}))')
    return '\n'.join(lines) + '\n'
