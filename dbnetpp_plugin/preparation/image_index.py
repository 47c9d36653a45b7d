"""Finding images by name, and among those of one name, the closest to a label file."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cache, cached_property
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from ..files import IMAGE_SUFFIXES
from .split_names import split_of_folder

_LABEL_PREFIX = re.compile('^(poly_)?gt_')


class Query(NamedTuple):
    """
    Attributes:
        folder: Where the label file is.
        given: The folders of the image's path as the labels give it, in `fold`'s form.
    """

    folder: Path
    given: tuple[str, ...]
    split: str | None


class Closeness(NamedTuple):
    """Compared field by field; more is closer.

    Attributes:
        given: Minus the number of given folders that the image's path does not end with.
        shared: How many folders the paths of the label and the image start with alike.
        alike: How many words and endings the two paths share.
    """

    given: int
    shared: int
    alike: int
    is_same_split: bool


class ImageIndex:
    """Names are compared whatever their letter case."""

    def __init__(self, images: Iterable[Path], roots: Sequence[Path]) -> None:
        self.roots = roots
        self.images = set(images)
        # An image is listed under its stem, its whole name and its number.
        self._named: defaultdict[Hashable, list[Path]] = defaultdict(list)
        for image in sorted(self.images, key=str):
            stem = fold(image.stem)
            number = [int(stem)] if stem.isdecimal() else []
            for key in (stem, ('name', fold(image.name)), *number):
                self._named[key].append(image)
        self._depth = shared_start(roots[0].parts, roots[-1].parts)
        self._folder_split = cache(split_of_folder)
        self._words = cache(self._words_of)
        self._folded = cache(lambda folder: tuple(map(fold, folder.parts)))
        self._by_trait = cache(self._index_traits)

    def key_like(self, label: Path) -> Hashable | None:
        """`gt_img_1.txt` and `img_1.jpg.txt` name `img_1.jpg`; CTW1500's 0001001 names 1001."""
        stem = fold(label.stem)
        bare = _LABEL_PREFIX.sub('', stem)
        number = int(bare) if bare.isdecimal() else None
        return self._first_known(stem, bare, self.key_of(bare), number)

    def key_of(self, name: str) -> Hashable | None:
        """An image that was converted keeps its stem, and some tools write nothing else."""
        stem, _, suffix = (name := fold(name)).rpartition('.')
        return self._first_known(('name', name), stem if f'.{suffix}' in IMAGE_SUFFIXES else name)

    def key_of_upload(self, name: str) -> Hashable | None:
        """Label Studio puts eight hexadecimal digits before a name, and simplifies the rest."""
        original = re.sub('^[0-9a-f]{8}-', '', name)
        return (
            self.key_of(name) or self._by_simple_name.get(fold(original)) or self.key_of(original)
        )

    def namesake(self, label: Path) -> Path | None:
        return None if (key := self.key_like(label)) is None else self._named[key][0]

    def split_of(self, path: Path) -> str | None:
        return self._folder_split(path.parent, self.roots)

    def closest(self, key: Hashable, query: Query) -> set[Path]:
        """The images under `key` with the greatest `closeness`.

        Thousands of folders may each have a 0001.jpg, so the images are not compared one by one.
        """
        if len(images := self._named[key]) == 1:
            return {*images}
        having = self._by_trait(key)
        given, start = query.given, self._folded(query.folder)
        endings = [having.get(('ending', given[count:])) for count in range(len(given) + 1)]
        ending = next(filter(None, endings))
        starts = (having.get(('start', start[:count])) for count in range(len(start), -1, -1))
        required = [ending, next(each for each in starts if each and not each.isdisjoint(ending))]
        words = [having[word] for word in self._words(query.folder) if word in having]
        words = [each for each in words if not any(map(each.isdisjoint, required))]
        if not (best := set.intersection(*sorted(required + words, key=len))):
            pool = required[0] & required[1]
            counts = Counter(image for each in words for image in each & pool)
            most = max(counts.values())
            best = {image for image, count in counts.items() if count == most}
        return best & having.get(('split', query.split), set()) or best

    def closeness(self, query: Query, image: Path) -> Closeness:
        parts = self._folded(image.parent)
        return Closeness(
            shared_start(query.given[::-1], parts[::-1]) - len(query.given),
            shared_start(self._folded(query.folder), parts),
            len(self._words(query.folder) & self._words(image.parent)),
            self.split_of(image) == query.split,
        )

    def _first_known(self, *keys: Hashable | None) -> Hashable | None:
        return next((key for key in keys if key in self._named), None)

    @cached_property
    def _by_simple_name(self) -> dict[str, Hashable]:
        names = (fold(image.name) for image in self.images)
        return {re.sub(r'[^-\w.]', '', name.replace(' ', '_')): ('name', name) for name in names}

    def _index_traits(self, key: Hashable) -> dict[Hashable, set[Path]]:
        having: defaultdict[Hashable, set[Path]] = defaultdict(set)
        for image in self._named[key]:
            parts = self._folded(image.parent)
            traits = [('split', self.split_of(image)), *self._words(image.parent)]
            for count in range(len(parts) + 1):
                traits += [('start', parts[:count]), ('ending', parts[count:])]
            for trait in traits:
                having[trait].add(image)
        return dict(having)

    def _words_of(self, folder: Path) -> set[Hashable]:
        """With its endings, so that labels/1/2 is closer to images/1/2 than to images/2/1."""
        parts = self._folded(folder)[self._depth :]
        endings = [('ending', parts[count:]) for count in range(len(parts))]
        return {*re.findall(r'[^\W_]+', ' '.join(parts)), *endings}


def shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    return sum(takewhile(bool, (a == b for a, b in zip(one, other, strict=False))))


def fold(name: str) -> str:
    # macOS writes accents as separate characters.
    return unicodedata.normalize('NFC', name).casefold()
