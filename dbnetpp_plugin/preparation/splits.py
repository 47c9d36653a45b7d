"""Sorting images into splits, and finding those that are in two."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import combinations
from pathlib import Path

from .collection import Item

SPLITS = ('train', 'val', 'test')


def divide(items: list[Item], wanted: str | None, val: float | None) -> dict[str, list[Item]]:
    """The images of each split, with the share `val` of the training images held out."""
    splits = sort_into_splits(items, wanted)
    if val:
        if 'train' not in splits or 'val' in splits:
            raise ValueError(
                f'--val divides a training split; the source has {" and ".join(splits)}'
            )
        splits['train'], splits['val'] = hold_out(splits['train'], val)
    return {name: splits[name] for name in SPLITS if name in splits}


def sort_into_splits(items: list[Item], wanted: str | None) -> dict[str, list[Item]]:
    """`wanted` picks one of a source's several splits, or names its only one."""
    splits = {name: [item for item in items if (item.split or 'train') == name] for name in SPLITS}
    splits = {name: members for name, members in splits.items() if members}
    if wanted is None:
        return splits
    if len(splits) > 1 and wanted not in splits:
        raise ValueError(f'The source has the splits {" and ".join(splits)}, but not {wanted}')
    return {wanted: splits[wanted] if len(splits) > 1 else items}


def hold_out(items: list[Item], share: float) -> tuple[list[Item], list[Item]]:
    """Training and validation images. The choice follows the names, and copies stay together."""
    original = {copy: group[0] for group in equal_files(i.image for i in items) for copy in group}
    pictures = sorted(
        dict.fromkeys(original.get(item.image, item.image) for item in items),
        key=lambda path: hashlib.sha256(path.name.encode(errors='replace')).digest(),
    )
    count = max(1, round(share * len(pictures)))
    if count >= len(pictures):
        raise ValueError(f'--val {share} leaves none of {len(pictures)} images to train on')
    held = set(pictures[:count])
    train: list[Item] = []
    val: list[Item] = []
    for item in items:
        (val if original.get(item.image, item.image) in held else train).append(item)
    return train, val


def in_two_splits(images: Mapping[str, list[Path]]) -> list[str]:
    if len(images) < 2:
        return []
    places = defaultdict(list)
    for split, paths in images.items():
        for path in filter(Path.exists, paths):
            places[path].append((split, path))
    groups = [
        [place for path in group for place in places.pop(path)] for group in equal_files([*places])
    ]
    return [
        f'{one} ({split}) = {other} ({other_split})'
        for group in (*groups, *places.values())
        for (split, one), (other_split, other) in combinations(dict(group).items(), 2)
    ]


def equal_files(paths: Iterable[Path]) -> list[list[Path]]:
    """The groups of files with the same bytes. Only those of equal size are read."""
    by_size, by_content = defaultdict(list), defaultdict(list)
    for path in paths:
        by_size[path.stat().st_size].append(path)
    for group in by_size.values():
        for path in group if len(group) > 1 else ():
            by_content[hashlib.sha256(path.read_bytes()).digest()].append(path)
    return [group for group in by_content.values() if len(group) > 1]
