"""The files in which YOLO and Pascal VOC sets list the images of each split."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from ..files import IMAGE_SUFFIXES
from ..formats.base import LabelError, numbered_lines
from .image_index import fold

_NAMES = dict(train='train', val='val', valid='val', validation='val', test='test')


def split_lists_among(paths: Sequence[Path]) -> list[Path]:
    # Pascal VOC has other lists for its other tasks.
    paths = [
        path
        for path in paths
        if path.parent.parent.name != 'ImageSets' or path.parent.name == 'Main'
    ]
    return [path for path in paths if path.suffix == '.txt' and path.stem.lower() in _NAMES]


def listed_splits(lists: Sequence[Path], images: Sequence[Path]) -> dict[Path, str]:
    """A line is a path, or a name without its suffix."""
    by_ending = defaultdict(list)
    for image in images if lists else ():
        parts = _parts(str(image))
        for start in range(len(parts)):
            by_ending[parts[start:]].append(image)
    splits: dict[Path, str] = {}
    for path in lists:
        for number, line in numbered_lines(path):
            parts = _parts(line)
            endings = (by_ending.get(parts[start:]) for start in range(len(parts)))
            if len(named := next(filter(None, endings), [])) > 1:
                raise LabelError(f'{path}, line {number}: it may mean {named[0]} or {named[1]}')
            for image in named:
                # Many sets list their validation images again for testing.
                split = _NAMES[path.stem.lower()]
                splits[image] = min(split, splits.get(image, split), key=[*_NAMES].index)
    return splits


def _parts(path: str) -> tuple[str, ...]:
    parsed = PureWindowsPath(fold(path))
    return (parsed.with_suffix('') if parsed.suffix in IMAGE_SUFFIXES else parsed).parts
