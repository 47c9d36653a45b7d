"""Image headers, and whether labels lie on the pixels as stored or as displayed."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from ..formats.base import STORED, VIEW, LabelError, Page
from ..images.conversion import exif_orientation
from ..images.loading import ImageError, open_image
from .image_checks import check_pixels

# Labels often overshoot the border by a little.
_OVERSHOOT = 1.05
# Resizing rounds the sides.
_ASPECT_TOLERANCE = 0.02
_LOSSY = ('JPEG', 'MPO', 'WEBP', 'AVIF', 'HEIF')


class Header(NamedTuple):
    """`suits_opencv` says whether OpenCV, and so any MMOCR model, loads the pixels that we do."""

    size: tuple[int, int]
    orientation: int
    is_lossy: bool
    suits_opencv: bool

    def size_in(self, frame: str) -> tuple[int, int]:
        return self.size[::-1] if frame == VIEW and self.orientation >= 5 else self.size


def read_header(path: Path) -> Header:
    """Raises a LabelError if the image is truncated."""
    try:
        with open_image(path) as image:
            is_lossy = image.format in _LOSSY and not image.has_transparency_data
            return Header(image.size, _orientation(image), is_lossy, check_pixels(path, image))
    except ImageError as error:
        cause = str(error).removeprefix(f'{path}: ')
        raise LabelError(f'{path}: the image cannot be read ({cause})') from None


def evident_frame(label: Path, image: Path, page: Page, header: Header) -> str | None:
    """The frame that a declared size, or else the labels' extent, leaves as the only one."""
    sizes = {frame: header.size_in(frame) for frame in (STORED, VIEW)}
    fitting: Sequence[str] = ()
    if page.size:
        fitting = [frame for frame, size in sizes.items() if _is_declared(size, page.size, page)]
        if not fitting:
            raise LabelError(
                f'{label}: it labels an image of {page.size[0]}×{page.size[1]}, but {image} is '
                f'{header.size[0]}×{header.size[1]}. Was it resized or rotated after labelling?'
            )
    elif header.orientation >= 5 and page.instances and not page.is_normalised:
        right, bottom = (max(max(i.polygon[axis::2]) for i in page.instances) for axis in (0, 1))
        fitting = [
            f for f, (w, h) in sizes.items() if right <= _OVERSHOOT * w and bottom <= _OVERSHOOT * h
        ]
    return fitting[0] if len(fitting) == 1 else None


def _is_declared(size: tuple[int, int], declared: tuple[int, int], page: Page) -> bool:
    """Shares of the sides also fit an image that has been resized."""
    stretch = size[0] * declared[1] / (size[1] * declared[0])
    return abs(stretch - 1) <= _ASPECT_TOLERANCE if page.is_normalised else size == declared


def _orientation(image: Image.Image) -> int:
    # Pillow rotates a TIFF by itself. A PNG's own `getexif` would decode the whole file.
    return 1 if image.format == 'TIFF' else exif_orientation(Image.Image.getexif(image))
