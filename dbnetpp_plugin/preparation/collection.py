"""Reading a source into labelled images."""

import base64
import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from tqdm import tqdm

from ..files import IMAGE_SUFFIXES, atomic_write, walk
from ..formats.base import STORED, VIEW, LabelError, Page, Reader, located
from ..formats.recognition import FORMATS, READERS, SUFFIXES, recognise
from .frames import Header, evident_frame, read_header, write_copy
from .pairing import ImageIndex, split_named_by

_MAX_ERRORS = 10


@dataclass
class Item:
    """An image with its labels. `frame` is the one that they lie in."""

    image: Path
    label: Path
    reader: Reader
    page: Page
    split: str | None
    header: Header
    frame: str | None

    @property
    def size(self) -> tuple[int, int]:
        return self.header.size_in(self.frame or STORED)


@dataclass
class Collection:
    format: str
    items: list[Item] = field(default_factory=list)
    unlabelled_images: list[Path] = field(default_factory=list)
    labels_without_image: list[str] = field(default_factory=list)
    unused_files: list[Path] = field(default_factory=list)


def collect(
    source: Path, image_root: Path | None, out: Path, format: str | None, keep_unlabelled: bool
) -> Collection:
    root = source if source.is_dir() else source.parent
    files = list(walk(source, out)) if source.is_dir() else [source]
    # A single label file has its images around it.
    image_files = files if source == (image_root or root) else walk(image_root or root, out)
    images = [path for path in image_files if path.suffix.lower() in IMAGE_SUFFIXES]
    index = ImageIndex(images, [root, image_root or root])
    candidates = [path for path in files if path.suffix.lower() in SUFFIXES]
    readers = recognise(candidates, lambda path: bool(index.named_like(path)), format)
    if not readers:
        example = f' ({candidates[0]} is not, or is not UTF-8 text)' if candidates else ''
        raise LabelError(
            f'Nothing in {source} is a label file of {format or ", ".join(FORMATS)}{example}'
        )

    found = Collection(next(iter(readers.values())).format)
    found.unused_files = [path for path in candidates if path not in readers]
    items: dict[tuple[Path, str | None], Item] = {}
    errors: list[str] = []
    for label, reader, page in tqdm(
        _pages(readers, errors), 'Reading', unit=' images', leave=False
    ):
        with _noting(errors):
            if item := _find_image(label, reader, page, index, out):
                _add(items, item, found)
            else:
                found.labels_without_image.append(
                    f'{label}: {page.image}' if page.image else str(label)
                )
    if errors:
        raise LabelError('\n'.join(errors))
    if not items:
        raise LabelError(
            f'No image in {image_root or root} fits the labels, such as '
            f'{[*found.labels_without_image, *readers][0]}. Name their folder with --images.'
        )
    found.items = list(items.values())
    labelled = {item.image for item in found.items}
    found.unlabelled_images = [image for image in images if image not in labelled]
    for image in found.unlabelled_images if keep_unlabelled else ():
        reader, split = found.items[0].reader, index.split_of(image)
        found.items.append(Item(image, image, reader, Page([]), split, read_header(image), STORED))
    return found


def settle_frames(items: list[Item], chosen: str | None) -> None:
    """Give each turned photo a frame: the chosen, its evident one, its set's or its format's."""
    turned = [item for item in items if item.header.orientation > 1 and item.page.instances]
    evident = {item.frame for item in turned} - {None}
    common = evident.pop() if len(evident) == 1 else None
    for item in turned:
        item.frame = chosen or item.frame or common or item.reader.frame
        if item.frame is None:
            raise LabelError(
                f'{item.image} has an EXIF rotation, and {item.label} does not show whether it '
                f'labels the picture as a viewer shows it (--frame {VIEW}) or the pixels as they '
                f'are stored (--frame {STORED}). Choose one, and check the contact sheet.'
            )


def copy_where_needed(items: list[Item], out: Path) -> int:
    """Point each image that MMOCR would not load in its labels' frame at a copy that it does."""
    needy = [
        item
        for item in items
        if not item.header.is_read_by_opencv or (item.header.orientation > 1 and item.frame == VIEW)
    ]
    for item in tqdm(needy, 'Copying upright', unit=' images', leave=False, disable=not needy):
        copy = _place_in(out, item.image, '.jpg')
        write_copy(item.image, item.frame or STORED, copy)
        item.image = copy
    return len(needy)


def _pages(readers: dict[Path, Reader], errors: list[str]) -> Iterable[tuple[Path, Reader, Page]]:
    for label, reader in sorted(readers.items(), key=lambda entry: READERS.index(entry[1])):
        with _noting(errors), located(label):
            yield from ((label, reader, page) for page in reader.read(label))


@contextmanager
def _noting(errors: list[str]) -> Iterator[None]:
    """Gather several faults, so that they can be mended in one go."""
    try:
        yield
    except LabelError as error:
        errors.append(str(error))
        if len(errors) >= _MAX_ERRORS:
            raise LabelError('\n'.join([*errors, '… and perhaps more'])) from None


def _find_image(
    label: Path, reader: Reader, page: Page, index: ImageIndex, out: Path
) -> Item | None:
    is_list = reader.format in ('coco', 'mmocr', 'paddle', 'wildreceipt')
    split = (is_list and split_named_by(label.stem)) or index.split_of(label)
    with located(label):
        # LabelMe keeps the old path when a picture and its labels are renamed together.
        image = index.find(label, None, split) if reader.format == 'labelme' else None
        image = image or index.find(label, page.image, split)
        if image is None and page.embedded:
            image = _place_in(out, label, Path(page.image or '').suffix[:5])
            with atomic_write(image) as (part,):
                part.write_bytes(base64.b64decode(page.embedded))
    page.embedded = None
    if image is None:
        return None
    header = read_header(image)
    frame = evident_frame(label, image, page, header)
    return Item(image, label, reader, page, split or index.split_of(image), header, frame)


def _add(items: dict[tuple[Path, str | None], Item], item: Item, found: Collection) -> None:
    first = items.setdefault((item.image, item.split), item)
    if first.reader is not item.reader:
        found.unused_files.append(item.label)
    elif first.page.instances != item.page.instances:
        raise LabelError(
            f'{item.image} has different labels in {first.label} and in {item.label}. Give only '
            'one of them as the source, and name the images with --images.'
        )


def _place_in(out: Path, origin: Path, suffix: str) -> Path:
    """Equal names from different folders stay apart."""
    tag = hashlib.sha256(os.fsencode(origin)).hexdigest()[:8]
    return out / 'images' / f'{origin.stem}_{tag}{suffix}'
