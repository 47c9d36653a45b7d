"""Whether an image is whole, and whether OpenCV loads the same pixels from it as we do."""

import os
from pathlib import Path

from PIL import Image

from ..images.conversion import exif_orientation
from ..images.loading import read_image

_READ_BY_OPENCV = ('BMP', 'JPEG', 'MPO', 'PNG', 'TIFF', 'WEBP')
_PLAIN_MODES = ('1', 'L', 'P', 'RGB')
_END_MARKERS = dict(JPEG=b'\xff\xd9', MPO=b'\xff\xd9', PNG=b'IEND\xaeB`\x82')


def check_pixels(path: Path, image: Image.Image) -> bool:
    """Whether OpenCV loads the same pixels. Raises what the loader does if they are cut short."""
    is_rotated_tiff = image.format == 'TIFF' and exif_orientation(image.getexif()) != 1
    if image.format not in _READ_BY_OPENCV or is_rotated_tiff or not _is_plain(image):
        read_image(path, exif=False)
        return False
    # Decoding every image would take far longer than all the rest.
    if not _ends_with(path, _END_MARKERS.get(image.format)):
        try:
            image.load()
        except OSError:
            # Only our loader reads a JPEG without its end marker.
            read_image(path, exif=False)
            return False
    return True


def _is_plain(image: Image.Image) -> bool:
    """Many screenshots have an alpha channel that is opaque throughout."""
    if image.format == 'WEBP' and getattr(image, 'is_animated', False):
        return False
    if image.mode in ('RGBA', 'LA'):
        return image.getchannel('A').getextrema()[0] == 255
    return image.mode in _PLAIN_MODES and not image.has_transparency_data


def _ends_with(path: Path, marker: bytes | None) -> bool:
    if marker is None:
        return False
    with path.open('rb') as file:
        file.seek(-len(marker), os.SEEK_END)
        return file.read() == marker
