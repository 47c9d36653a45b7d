"""Image headers, and whether labels lie on the stored pixels or on the view that EXIF asks for."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from PIL import ExifTags, Image, ImageOps

from ..files import atomic_write
from ..formats.base import STORED, VIEW, LabelError, Page

_ORIENTATION = ExifTags.Base.Orientation
_READ_BY_OPENCV = ('BMP', 'JPEG', 'MPO', 'PNG', 'TIFF', 'WEBP')
# Labels often overshoot the border by a little.
_OVERSHOOT = 1.05


class Header(NamedTuple):
    size: tuple[int, int]
    orientation: int
    is_read_by_opencv: bool

    def size_in(self, frame: str) -> tuple[int, int]:
        return self.size[::-1] if frame == VIEW and self.orientation >= 5 else self.size


@contextmanager
def open_image(path: Path) -> Iterator[Image.Image]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter('ignore')
            with Image.open(path) as image:
                yield image
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise LabelError(f'{path}: the image cannot be read ({error})') from None


def read_header(path: Path) -> Header:
    with open_image(path) as image:
        # Without this test, Pillow decodes a whole PNG in search of EXIF.
        orientation = image.getexif().get(_ORIENTATION, 1) if 'exif' in image.info else 1
        orientation = orientation if orientation in range(1, 9) else 1
        return Header(image.size, orientation, image.format in _READ_BY_OPENCV)


def evident_frame(label: Path, image: Path, page: Page, header: Header) -> str | None:
    """The frame that a declared size, or else the labels' extent, leaves as the only one."""
    fitting: Sequence[str] = (STORED, VIEW)
    if page.size:
        fitting = [frame for frame in fitting if header.size_in(frame) == page.size]
        if not fitting:
            raise LabelError(
                f'{label}: it labels an image of {page.size[0]}×{page.size[1]}, but {image} is '
                f'{header.size[0]}×{header.size[1]}. Was it resized or turned after labelling?'
            )
    elif header.orientation >= 5 and page.instances:
        right, bottom = (max(max(i.polygon[axis::2]) for i in page.instances) for axis in (0, 1))
        sizes = {frame: header.size_in(frame) for frame in fitting}
        fitting = [
            f for f, (w, h) in sizes.items() if right <= _OVERSHOOT * w and bottom <= _OVERSHOOT * h
        ]
    return fitting[0] if len(fitting) == 1 else None


def write_copy(source: Path, frame: str, destination: Path) -> None:
    """A JPEG of that frame without EXIF, which every loader reads alike."""
    with open_image(source) as image:
        pixels = (ImageOps.exif_transpose(image) if frame == VIEW else image).convert('RGB')
    with atomic_write(destination) as (part,):
        pixels.save(part, 'JPEG', quality=95, subsampling=0)
