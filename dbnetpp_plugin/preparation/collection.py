"""Reading a source into labelled images."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from tqdm import tqdm

from ..files import IMAGE_SUFFIXES, atomic_write, walk
from ..formats.base import STORED, VIEW, LabelError, Page, Reader, located
from ..formats.readers import READERS, SUFFIXES
from ..formats.recognition import recognise, why_nothing_is_read
from ..formats.shapes import scaled
from ..formats.yolo import CLASS_FILES
from .frames import Header, evident_frame, read_header
from .image_index import ImageIndex
from .pairing import Entry, pair, split_of_labels
from .split_lists import listed_splits, split_lists_among

_MAX_ERRORS = 10
# Labels that reach no further than this are not in pixels.
_MAX_SHARE = 1.5


@dataclass
class Item:
    """An image with its labels. After `settle_frames` they are in pixels, and lie in `frame`."""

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
    index = ImageIndex(images, (root, image_root or root))
    candidates = [path for path in files if path.suffix.lower() in SUFFIXES]
    if not (readers := recognise(candidates, index.namesake, format)):
        others = [path for path in files if path.suffix.lower() not in IMAGE_SUFFIXES]
        raise LabelError(why_nothing_is_read(source, others, index.namesake, format))

    found = Collection(next(iter(readers.values())).format)
    found.unused_files = [path for path in candidates if path not in readers]
    _read_items(found, readers, index, out, has_image_root=image_root is not None)
    if not found.items:
        raise LabelError(_why_no_items(found, [*readers], image_root or root))
    labelled = {item.image for item in found.items}
    found.unlabelled_images = [image for image in images if image not in labelled]
    for image in found.unlabelled_images if keep_unlabelled else ():
        reader, split = found.items[0].reader, index.split_of(image)
        found.items.append(Item(image, image, reader, Page([]), split, read_header(image), STORED))
    if found.format in ('voc', 'yolo'):
        _apply_split_lists(found)
    return found


def settle_frames(items: list[Item], chosen: str | None) -> None:
    """Give each EXIF-rotated photo a frame, and then all labels their coordinates in pixels.

    The frame is the chosen one, or else the photo's evident one, its set's or its format's.
    """
    rotated = [item for item in items if item.header.orientation > 1 and item.page.instances]
    evident = {item.frame for item in rotated} - {None}
    common = evident.pop() if len(evident) == 1 else None
    for item in rotated:
        item.frame = (
            chosen or item.frame or common or item.reader.usual_frame(item.label, item.image)
        )
        if item.frame is None:
            raise LabelError(
                f'{item.image} has an EXIF rotation, and {item.label} does not show whether it '
                f'labels the photo as it is displayed (--frame {VIEW}) or as it is stored '
                f'(--frame {STORED}). Choose one, and check the contact sheet.'
            )
    for item in items:
        if (page := item.page).is_normalised:
            page.instances = [
                i._replace(polygon=scaled(i.polygon, item.size)) for i in page.instances
            ]
            page.is_normalised = False


def place_in(out: Path, origin: Path, suffix: str) -> Path:
    """Where a copy goes. Equal names from different folders stay apart."""
    tag = hashlib.sha256(os.fsencode(origin)).hexdigest()[:8]
    return out / 'images' / f'{origin.stem}_{tag}{suffix}'


def _read_items(
    found: Collection,
    readers: dict[Path, Reader],
    index: ImageIndex,
    out: Path,
    has_image_root: bool,
) -> None:
    errors: list[str] = []
    entries: list[Entry] = []
    for label, reader in sorted(readers.items(), key=lambda entry: READERS.index(entry[1])):
        with _noting(errors), located(label):
            entries += [Entry(label, reader, page) for page in reader.read(label)]
    items: dict[tuple[Path, str | None], Item] = {}
    paired = zip(entries, pair(entries, index, has_image_root), strict=True)
    progress = tqdm(paired, 'Reading', len(entries), unit=' images', leave=False, disable=None)
    for entry, images in progress:
        with _noting(errors):
            if image := _only_image(entry, images, out):
                _add(items, _make_item(entry, image, index), found)
            else:
                name = f': {entry.page.image}' if entry.page.image else ''
                found.labels_without_image.append(f'{entry.label}{name}')
    if errors:
        raise LabelError('\n'.join(errors))
    found.items = list(items.values())


@contextmanager
def _noting(errors: list[str]) -> Iterator[None]:
    """Gather several faults, so that they can be fixed in one go."""
    try:
        yield
    except LabelError as error:
        errors.append(str(error))
        if len(errors) >= _MAX_ERRORS:
            raise LabelError('\n'.join([*errors, '… and perhaps more'])) from None


def _only_image(entry: Entry, images: list[Path], out: Path) -> Path | None:
    label, _, page = entry
    if len(images) > 1:
        one, other = sorted(images)[:2]
        raise LabelError(f'{label} may label {one} or {other}. Name the folder with --images.')
    if images or not page.embedded:
        return next(iter(images), None)
    image = place_in(out, label, Path(page.image or '').suffix[:5])
    with located(label), atomic_write(image) as (part,):
        part.write_bytes(page.embedded())
    return image


def _make_item(entry: Entry, image: Path, index: ImageIndex) -> Item:
    label, reader, page = entry
    outlines = [instance.polygon for instance in page.instances if not instance.ignore]
    if not page.is_normalised and 0 < max(map(max, outlines), default=0) <= _MAX_SHARE:
        raise LabelError(
            f'{label}: the coordinates for {image.name} are all {_MAX_SHARE} or less, but the '
            f'format {reader.format} has them in pixels'
        )
    header = read_header(image)
    split = split_of_labels(entry, index) or index.split_of(image)
    return Item(
        image, label, reader, page, split, header, evident_frame(label, image, page, header)
    )


def _add(items: dict[tuple[Path, str | None], Item], item: Item, found: Collection) -> None:
    first = items.setdefault((item.image, item.split), item)
    if first.reader is not item.reader:
        found.unused_files.append(item.label)
    elif first.page.instances != item.page.instances:
        raise LabelError(
            f'{item.image} has different labels in {first.label} and in {item.label}. Give only '
            'one of them as the source, and name the images with --images.'
        )


def _why_no_items(found: Collection, labels: list[Path], image_root: Path) -> str:
    if not (missing := found.labels_without_image):
        return f'{labels[0]} has no labelled images'
    return (
        f'No image in {image_root} fits the labels. Name their folder with --images.\n'
        f'Labels without images: {len(missing)}\n    {missing[0]}'
    )


def _apply_split_lists(found: Collection) -> None:
    lists = split_lists_among(found.unused_files)
    unsorted = [item for item in found.items if item.split is None]
    splits = listed_splits(lists if unsorted else [], [item.image for item in found.items])
    for item in unsorted:
        item.split = splits.get(item.image)
    found.unused_files = [
        path for path in found.unused_files if path not in lists and path.name not in CLASS_FILES
    ]
