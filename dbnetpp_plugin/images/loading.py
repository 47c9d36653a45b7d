"""The loader that training, testing and detection share."""

import io
import math
import os
import warnings
from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image, UnidentifiedImageError

from ..extras import needing
from . import pdf
from .conversion import exif_orientation, from_array, from_pil

# A little under the size at which Pillow itself refuses a file.
MAX_PIXELS = 175_000_000
DPI = 144
_HEAD_BYTES = 64
_HEIF_BRANDS = (b'heic', b'heix', b'heim', b'heis', b'hevc', b'hevx', b'mif1', b'msf1')
# Pillow hands EPS to Ghostscript, which runs it as a program. It cannot decode the others.
_REFUSED_FORMATS = ('EPS', 'BUFR', 'GRIB', 'HDF5', 'MPEG', 'WMF')
# With every restart marker, for a file that ends just where one is due.
_JPEG_FILLER = b''.join(bytes([*range(1, 255, 7), 0xFF, 0xD0 + n % 8]) for n in range(9))

type File = str | os.PathLike[str] | bytes

# MAX_PIXELS takes its place.
warnings.filterwarnings('ignore', category=Image.DecompressionBombWarning, append=True)


@dataclass(frozen=True)
class Page:
    """One page of a PDF or a TIFF, counted from 1. A PDF's has its pixels per point as `scale`."""

    file: File = field(repr=False)
    number: int
    scale: float | None = None


type Source = File | BinaryIO | Page | Image.Image | np.ndarray


class ImageError(ValueError):
    """Its message names the image and the cause."""


class NotAnImageError(ImageError):
    """The content is of no known image format."""


def read_image(source: Source, bgr: bool = False, exif: bool = True) -> np.ndarray:
    """uint8 RGB, (H, W, 3), as displayed.

    Args:
        bgr: Whether an array's channels are in OpenCV's order.
        exif: False keeps a photo as it is stored, whatever its EXIF rotation.
    """
    with _naming(source):
        if isinstance(source, np.ndarray):
            _require_size(source.shape[:2])
            return from_array(source, bgr)
        if isinstance(source, Image.Image):
            _require_size(source.size)
            return from_pil(source, exif)
        if isinstance(source, Page) and source.scale:
            return pdf.render(_as_path(source.file), source.number - 1, source.scale)
    with open_image(source := detached(source)) as image:
        if image.format in ('JPEG', 'MPO') and isinstance(source, str | os.PathLike | bytes):
            content = source if isinstance(source, bytes) else Path(source).read_bytes()
            return _read_jpeg(content, image, exif)
        return from_pil(image, exif)


@contextmanager
def open_image(source: File | BinaryIO | Page) -> Iterator[Image.Image]:
    """The file's header, with a size that is allowed; no pixel is decoded yet."""
    file = source.file if isinstance(source, Page) else detached(source)
    with _naming(source):
        if (head := _head(file))[4:8] == b'ftyp' and head[8:12] in _HEIF_BRANDS:
            _register_heif(head)
        stream = io.BytesIO(file) if isinstance(file, bytes) else file
        with Image.open(stream, formats=_formats()) as image:
            if isinstance(source, Page):
                image.seek(source.number - 1)
            _require_size(image.size)
            yield image


def is_pdf(source: Source) -> bool:
    with _naming(source):
        return isinstance(source, str | os.PathLike | bytes) and pdf.is_pdf(_head(source))


def pages_of(
    file: File, wanted: Container[int] | None = None, dpi: float = DPI
) -> list[File | Page]:
    """The `wanted` pages of a PDF or of a TIFF that has several; any other image as it is."""
    if is_pdf(file):
        with _naming(file):
            scales: list[float] | list[None] = pdf.page_scales(_as_path(file), dpi)
    else:
        with open_image(file) as image:
            scales = [None] * (getattr(image, 'n_frames', 1) if image.format == 'TIFF' else 1)
        if len(scales) == 1:
            return [file]
    pages = [Page(file, number, scale) for number, scale in enumerate(scales, start=1)]
    if chosen := [page for page in pages if wanted is None or page.number in wanted]:
        return [*chosen]
    raise ImageError(f'{name_of(file)}: none of its {len(pages)} pages is among those asked for')


def detached[T](source: T | BinaryIO) -> T | bytes:
    """A file object's bytes, as its owner may close it. Any other source stays as it is."""
    if isinstance(source, bytearray | memoryview):
        return bytes(source)
    if hasattr(source, 'read'):
        if isinstance(content := source.read(), bytes):
            return content
        raise TypeError("An image's file must be opened in binary mode, 'rb'")
    if isinstance(source, str | os.PathLike | bytes | Page | Image.Image | np.ndarray):
        return source
    raise TypeError(
        f'An image is a path, bytes, a file, a PIL image or an array, not {type(source).__name__}'
    )


def path_of(source: Source) -> str | os.PathLike[str] | None:
    file = source.file if isinstance(source, Page) else source
    return file if isinstance(file, str | os.PathLike) else None


def name_of(source: Source) -> str:
    if isinstance(source, Page):
        return f'{name_of(source.file)}, page {source.number}'
    kind = 'array' if isinstance(source, np.ndarray) else 'image'
    return os.fspath(path_of(source) or getattr(source, 'filename', '') or f'The {kind}')


@contextmanager
def _naming(source: Source) -> Iterator[None]:
    try:
        yield
    except ImageError:
        raise
    except UnidentifiedImageError:
        raise NotAnImageError(f'{name_of(source)}: it is not an image of a known format') from None
    except Image.DecompressionBombError:
        raise ImageError(f'{name_of(source)}: it has over {MAX_PIXELS:,} pixels') from None
    except Exception as error:  # A damaged file can make a decoder raise anything.
        cause = getattr(error, 'strerror', None) or error
        raise ImageError(f'{name_of(source)}: {cause}') from None


def _read_jpeg(content: bytes, image: Image.Image, exif: bool) -> np.ndarray:
    """From a plain JPEG, OpenCV gives the same pixels as Pillow, and is faster."""
    is_rotated = exif and exif_orientation(image.getexif()) != 1
    is_plain = image.format == 'JPEG' and image.mode in ('RGB', 'L') and not is_rotated
    # OpenCV would fill in a truncated file in silence.
    if is_plain and content.endswith(b'\xff\xd9'):
        flags = cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION
        if (pixels := cv2.imdecode(np.frombuffer(content, np.uint8), flags)) is not None:
            return pixels
    try:
        return from_pil(image, exif)
    except OSError:
        return _read_unended_jpeg(content, exif)


def _read_unended_jpeg(content: bytes, exif: bool) -> np.ndarray:
    """The pixels of a JPEG that lacks only its end marker.

    Given the marker, the decoder silently makes up any data that is missing. So it also gets filler
    before the marker, which changes the pixels only if it takes the place of such data.
    """
    content = content.removesuffix(b'\xff')
    plain, filled = (
        from_pil(Image.open(io.BytesIO(content + filler + b'\xff\xd9'), formats=['JPEG']), exif)
        for filler in (b'', _JPEG_FILLER)
    )
    # A download that broke off may have left zeros in place of the rest.
    if content.endswith(bytes(64)) or not np.array_equal(plain, filled):
        raise OSError('the file is truncated')
    return plain


def _require_size(size: tuple[int, ...]) -> None:
    if not 0 < (count := math.prod(size)) <= MAX_PIXELS:
        raise ValueError(f'it has {count:,} pixels, and must have 1 to {MAX_PIXELS:,}')


def _as_path(file: File) -> Path | bytes:
    return file if isinstance(file, bytes) else Path(file)


def _head(file: File) -> bytes:
    if isinstance(file, bytes):
        return file[:_HEAD_BYTES]
    with Path(file).open('rb') as stream:
        return stream.read(_HEAD_BYTES)


@cache
def _formats() -> list[str]:
    Image.init()
    return [name for name in Image.OPEN if name not in _REFUSED_FORMATS]


def _register_heif(head: bytes) -> None:
    # AVIF shares two of the brands, and Pillow reads it.
    if b'avif' not in head and 'HEIF' not in _formats():
        with needing('heic', 'HEIC'):
            from pillow_heif import register_heif_opener
        register_heif_opener()
        _formats.cache_clear()
