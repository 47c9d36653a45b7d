"""The split that a file's or folder's name stands for."""

import re
from collections.abc import Sequence
from pathlib import Path

_SPLIT = re.compile(
    r'(?<![a-z])(?:ctw)?(train|test|val)(?:ing|id|idation|val)?(?:set|data)?(?![a-z])'
)


def split_named_by(name: str) -> str | None:
    words = re.sub('(?<=[a-z])(?=[A-Z])', ' ', name).lower()
    splits = set(_SPLIT.findall(words))
    return splits.pop() if len(splits) == 1 else None


def split_of_folder(folder: Path, roots: Sequence[Path]) -> str | None:
    """The split that the nearest folder below a root names."""
    for root in roots:
        if folder.is_relative_to(root):
            own_name = [root.name] if _SPLIT.fullmatch(root.name.lower()) else []
            names = [*reversed(folder.relative_to(root).parts), *own_name]
            return next(filter(None, map(split_named_by, names)), None)
    return None
