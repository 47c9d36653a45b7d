"""Which image each label belongs to.

A name alone is not enough, since many folders have a 0001.jpg. If may/0001.jpg is missing, its
labels must not go to june/0001.jpg. So each label first finds its closest image, and then gives it
up if the rest of the set shows that its images are in another folder.
"""

import os
from collections.abc import Hashable, Sequence
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from ..files import IMAGE_SUFFIXES
from ..formats.base import Page, Reader
from .image_index import Closeness, ImageIndex, Query, fold, shared_start
from .split_names import split_named_by


class Entry(NamedTuple):
    """One image's labels, and where they were read."""

    label: Path
    reader: Reader
    page: Page


class _Match(NamedTuple):
    """The labels of one `group` have their images in the same place."""

    group: tuple[Hashable, ...]
    reader: Reader
    split: str | None
    images: Sequence[Path]
    closeness: Closeness
    is_exact: bool


def split_of_labels(entry: Entry, index: ImageIndex) -> str | None:
    names = (entry.page.split or '', entry.label.stem if entry.reader.lists_many_images else '')
    return next(filter(None, map(split_named_by, names)), None) or index.split_of(entry.label)


def pair(entries: Sequence[Entry], index: ImageIndex, has_image_root: bool) -> list[list[Path]]:
    """For each entry its image, or none, or several that fit equally well."""
    matches = [_match(entry, index, has_image_root) for entry in entries]
    rivals = _Rivals([match for match in matches if match and len(match.images) == 1])
    return [rivals.allowed(match) if match else [] for match in matches]


class _Rivals:
    """What the labels that fit only one image say about whose folder is whose."""

    def __init__(self, matches: Sequence[_Match]) -> None:
        self._of_group: dict[Hashable, Closeness] = {}
        self._of_folder: dict[Hashable, Closeness] = {}
        of_image: dict[Hashable, Closeness] = {}
        for match in matches:
            image = match.images[0]
            for best, key in (
                (self._of_group, match.group),
                (self._of_folder, (match.reader, match.split, image.parent)),
                (of_image, (match.reader, image)),
            ):
                best[key] = max(match.closeness, best.get(key, match.closeness))
        # Two splits may share a folder of images, but not if they ask for the same names.
        self._outranked = {
            (match.group, match.images[0].parent)
            for match in matches
            if of_image[match.reader, match.images[0]] > match.closeness
        }

    def allowed(self, match: _Match) -> list[Path]:
        if match.is_exact:
            return [*match.images]
        if self._of_group.get(match.group, match.closeness) > match.closeness:
            return []
        return [image for image in match.images if not self._is_taken(image.parent, match)]

    def _is_taken(self, folder: Path, match: _Match) -> bool:
        best = self._of_folder.get((match.reader, match.split, folder), match.closeness)
        return best > match.closeness or (match.group, folder) in self._outranked


def _match(entry: Entry, index: ImageIndex, has_image_root: bool) -> _Match | None:
    label, reader, page = entry
    path = PureWindowsPath(page.image or '')
    is_list, split = reader.lists_many_images, split_of_labels(entry, index)
    given = tuple(fold(part) for part in path.parent.parts if is_list and part != '..')
    query = Query(label.parent, given, split)
    key, is_by_path = _key(entry, path.name, index)
    at_path = _at_given_path(entry, index) if is_by_path else None
    # --images outranks a path that leads elsewhere.
    is_exact = at_path is not None and (
        at_path in index.images or not has_image_root or key is None
    )
    if at_path and is_exact:
        images = [at_path]
    elif key is None:
        return None
    else:
        images = [*index.closest(key, query)]
        if not is_list:
            # img_1.jpg of the test split does not replace a missing one of the training split.
            images = [i for i in images if not split or index.split_of(i) in (None, split)]
        elif not path.anchor:
            images = [i for i in images if _agrees(given, i, (label.parent, *index.roots))]
    if not images:
        return None
    group = (reader, label if is_list else label.parent, given, split)
    return _Match(group, reader, split, images, index.closeness(query, images[0]), is_exact)


def _key(entry: Entry, name: str, index: ImageIndex) -> tuple[Hashable | None, bool]:
    """The images to choose from, and whether the path in the labels is what names them."""
    if entry.page.is_upload:
        return index.key_of_upload(name), True
    # Tools keep the old path when an image and its label file are renamed together.
    is_renamed = fold(Path(name).stem) != fold(entry.label.stem)
    is_per_image = not entry.reader.lists_many_images
    if is_per_image and is_renamed and (key := index.key_like(entry.label)) is not None:
        return key, False
    return index.key_of(name), bool(name)


def _at_given_path(entry: Entry, index: ImageIndex) -> Path | None:
    """The path may lead out of the source."""
    given = str(entry.page.image).replace('\\', '/')
    # A folder that was copied whole still has the paths of the original.
    beside = entry.label.parent / Path(given).name
    if not entry.reader.lists_many_images and beside in index.images:
        return beside
    path = Path(os.path.normpath(entry.label.parent / given))
    is_image = path in index.images or (path.suffix.lower() in IMAGE_SUFFIXES and path.is_file())
    return path if is_image else None


def _agrees(given: tuple[str, ...], image: Path, bases: Sequence[Path]) -> bool:
    """Whether the given folders, or the image's folders below a base, are the other's end."""
    folders = tuple(map(fold, image.parent.parts))
    alike = shared_start(given[::-1], folders[::-1])
    return alike == len(given) or any(
        image.is_relative_to(base) and alike >= len(folders) - len(base.parts) for base in bases
    )
