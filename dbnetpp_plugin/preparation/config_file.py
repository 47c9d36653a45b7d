"""A short config for a prepared data set."""

import os
import re
import unicodedata
import zlib
from collections.abc import Collection
from pathlib import Path

from ..files import atomic_write
from .recipe import config_body

_HEADER = '# `dbnetpp prepare` rewrites this file only while it is unedited (checksum {:08x}).\n'


def config_path_in(out: Path) -> Path:
    """The stem also names the work folder, so sets with different names get different ones."""
    name = unicodedata.normalize('NFC', out.name)
    stem = re.sub(r'\W+', '_', name)
    # Many scripts write vowels as marks, which are not letters.
    if not all(character.isascii() for character in re.findall(r'\W', name)):
        stem += f'_{zlib.crc32(os.fsencode(name)):08x}'
    return out / f'dbnetpp_{stem}.py'


def write_config(
    out: Path, splits: Collection[str], quads: bool, num_classes: int, model: str
) -> bool:
    """Return False if the file has been edited, and is therefore kept."""
    path = config_path_in(out)
    if path.exists():
        old = path.read_text(encoding='utf-8', errors='replace')
        if old != _signed(old.partition('\n')[2]):
            return False
    with atomic_write(path) as (part,):
        part.write_text(
            _signed(config_body(out, splits, quads, num_classes, model)), encoding='utf-8'
        )
    return True


def _signed(body: str) -> str:
    return _HEADER.format(zlib.crc32(body.encode())) + body
