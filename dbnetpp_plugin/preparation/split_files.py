"""The label files of a prepared set: those of an earlier run, and the new ones."""

import json
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..files import atomic_write
from ..formats.base import located, read_json
from ..formats.mmocr_json import class_names, metainfo_for
from .collection import Item
from .location import relative_path
from .records import make_records
from .splits import SPLITS

type Splits = Mapping[str, Sequence[Item]]


class EarlierSplit(NamedTuple):
    path: Path
    metainfo: dict[str, Any]
    records: list[dict[str, Any]]

    @property
    def classes(self) -> list[str]:
        return class_names(self.metainfo)

    @property
    def images(self) -> list[Path]:
        return [(self.path.parent / record['img_path']).resolve() for record in self.records]

    @property
    def has_only_quads(self) -> bool:
        labels = (label for record in self.records for label in record['instances'])
        return all(label['ignore'] or len(label['polygon']) == 8 for label in labels)


def split_file(out: Path, name: str) -> Path:
    return out / f'textdet_{name}.json'


def kept_splits(
    out: Path, splits: Splits, source: Path, overwrite: bool
) -> dict[str, EarlierSplit]:
    """Those of an earlier run that stay. Raises if one that would be replaced may not be."""
    paths = {name: split_file(out, name) for name in SPLITS}
    earlier = {name: _read(path) for name, path in paths.items() if path.exists()}
    for name in earlier.keys() & splits.keys():
        _require_replaceable(earlier[name], splits, source, overwrite)
    # Images that were held out of an earlier training split are back in this one.
    if 'train' in splits and 'val' in earlier and earlier['val'].metainfo.get('held_out'):
        del earlier['val']
    return {name: split for name, split in earlier.items() if name not in splits}


def write_splits(
    out: Path, splits: Splits, classes: list[str], source: Path, is_val_held_out: bool
) -> dict[str, Counter[str]]:
    """Writes all of them or none, and returns what was counted in each."""
    counts: dict[str, Counter[str]] = {name: Counter() for name in splits}
    metainfo = dict(metainfo_for(classes), source=relative_path(source, out))
    with atomic_write(*(split_file(out, name) for name in splits)) as parts:
        for part, (name, items) in zip(parts, splits.items(), strict=True):
            content = dict(
                metainfo=dict(metainfo, held_out=is_val_held_out and name == 'val'),
                data_list=make_records(items, out, classes, counts[name]),
            )
            part.write_text(json.dumps(content), encoding='utf-8')
    return counts


def remove_other_splits(out: Path, current: Collection[str]) -> None:
    for name in {*SPLITS}.difference(current):
        split_file(out, name).unlink(missing_ok=True)


def _read(path: Path) -> EarlierSplit:
    with located(path):
        content = read_json(path)
        return EarlierSplit(path, content['metainfo'], content['data_list'])


def _require_replaceable(old: EarlierSplit, splits: Splits, source: Path, overwrite: bool) -> None:
    if any(item.label == old.path for items in splits.values() for item in items):
        raise ValueError(f'{old.path} is the source, and is never changed; choose another --out')
    old_source = old.metainfo.get('source')
    if not overwrite and not (old_source and (old.path.parent / old_source).resolve() == source):
        raise FileExistsError(f'{old.path} holds other labels; add --overwrite to replace it')
