"""Which image a label belongs to, and which split."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import takewhile
from pathlib import Path, PureWindowsPath

from ..files import IMAGE_SUFFIXES
from ..formats.base import LabelError

_LABEL_PREFIX = re.compile('^(poly_)?gt_')
_SPLIT = re.compile(
    r'(?<![a-z])(?:ctw)?(train|test|val)(?:ing|id|idation|val)?(?:set|data)?(?![a-z])'
)


class ImageIndex:
    """Images by name, whatever the letter case."""

    def __init__(self, images: Iterable[Path], roots: Sequence[Path]) -> None:
        self.roots = roots
        self._by_stem = defaultdict(list)
        self._by_number = defaultdict(list)
        for image in images:
            stem = _fold(image.stem)
            self._by_stem[stem].append(image)
            if stem.isdecimal():
                self._by_number[int(stem)].append(image)
        self._folder_split = cache(self._split_of_folder)

    def named_like(self, label: Path) -> list[Path]:
        """`gt_img_1.txt` and `img_1.jpg.txt` name `img_1.jpg`; CTW1500's 0001001 names 1001."""
        stem = _fold(label.stem)
        bare = _LABEL_PREFIX.sub('', stem)
        images = self._by_stem.get(stem) or self._by_stem.get(bare) or self._with_name(bare)
        return images or (self._by_number.get(int(bare), []) if bare.isdecimal() else [])

    def find(self, label: Path, given: str | None, split: str | None) -> Path | None:
        """The image that a label file is named after, or whose path it gives."""
        parts = PureWindowsPath(given or '').parts
        candidates = self._with_name(_fold(parts[-1])) if parts else self.named_like(label)
        if parts and label.parent.joinpath(*parts) in candidates:
            return label.parent.joinpath(*parts)
        if parts and not candidates:
            # The path may lead out of the source.
            beside = Path(os.path.normpath(label.parent / str(given).replace('\\', '/')))
            is_image = beside.suffix.lower() in IMAGE_SUFFIXES and beside.is_file()
            return beside if is_image else None
        if split and not parts:
            # img_1.jpg of the test split is no stand-in for a missing one of the training split.
            candidates = [image for image in candidates if self.split_of(image) in (None, split)]
        if len(candidates) < 2:
            return next(iter(candidates), None)
        *_, second, best = sorted((self._closeness(label, parts, i), i) for i in candidates)
        if best[0] == second[0]:
            raise LabelError(
                f'{label} may label {best[1]} or {second[1]}. Name the folder with --images.'
            )
        return best[1]

    def split_of(self, path: Path) -> str | None:
        """The split that the nearest folder below a root names."""
        return self._folder_split(path.parent)

    def _split_of_folder(self, folder: Path) -> str | None:
        for root in self.roots:
            if folder.is_relative_to(root):
                own_name = [root.name] if _SPLIT.fullmatch(root.name.lower()) else []
                names = [*reversed(folder.relative_to(root).parts), *own_name]
                return next(filter(None, map(split_named_by, names)), None)
        return None

    def _with_name(self, name: str) -> list[Path]:
        stem, _, suffix = name.rpartition('.')
        images = self._by_stem.get(stem, []) if f'.{suffix}' in IMAGE_SUFFIXES else []
        return [image for image in images if _fold(image.name) == name] or images

    def _closeness(self, label: Path, given: Sequence[str], image: Path) -> tuple[int, int, int]:
        """How much of the given path fits, how near the files lie, how alike their folders are."""
        tail = _shared_start(given[::-1], image.parts[::-1])
        head = _shared_start(label.parts, image.parts)
        words = [set(re.findall(r'[^\W_]+', _fold(str(path.parent)))) for path in (label, image)]
        same_split = self.split_of(image) == (split_named_by(label.stem) or self.split_of(label))
        return tail, head, len(words[0] & words[1]) + same_split


def split_named_by(name: str) -> str | None:
    words = re.sub('(?<=[a-z])(?=[A-Z])', ' ', name).lower()
    splits = set(_SPLIT.findall(words))
    return splits.pop() if len(splits) == 1 else None


def _shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    return sum(takewhile(bool, (_fold(a) == _fold(b) for a, b in zip(one, other, strict=False))))


def _fold(name: str) -> str:
    # macOS writes accents as separate characters.
    return unicodedata.normalize('NFC', name).casefold()
