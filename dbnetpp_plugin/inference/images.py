"""Any image as the upright 8-bit RGB pixels that a viewer shows."""

import math
import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass

import numpy as np
from PIL import ExifTags, Image

# A little under the size at which Pillow itself refuses a file.
MAX_PIXELS = 175_000_000
_STRIP_PIXELS = 1 << 22
_DEEP_MODES = ('I', 'I;16', 'I;16B', 'I;16L', 'I;16N', 'F')
_TURNS = {
    2: 'FLIP_LEFT_RIGHT',
    3: 'ROTATE_180',
    4: 'FLIP_TOP_BOTTOM',
    5: 'TRANSPOSE',
    6: 'ROTATE_270',
    7: 'TRANSVERSE',
    8: 'ROTATE_90',
}
_WARNING_FILTERS = threading.Lock()


@dataclass(frozen=True)
class Page:
    """One page of a TIFF, counted from 1."""

    path: str | os.PathLike[str]
    number: int

    def __fspath__(self) -> str:
        return os.fspath(self.path)


Source = str | os.PathLike[str] | Image.Image | np.ndarray


class ImageError(ValueError):
    """Its message names the image and the cause."""


def pages_of(path: str | os.PathLike[str]) -> list[Page]:
    """Empty unless the file is a TIFF of several pages."""
    if not os.fspath(path).lower().endswith(('.tif', '.tiff')):
        return []
    with _open_file(path) as image:
        count = getattr(image, 'n_frames', 1)
    return [Page(path, number) for number in range(1, count + 1) if count > 1]


def read_image(source: Source, bgr: bool = False) -> np.ndarray:
    """uint8, (H, W, 3). `bgr` tells the channel order of an array."""
    with opened(source, bgr) as image:
        return pixels_of(image)


@contextmanager
def opened(source: Source, bgr: bool = False) -> Iterator[Image.Image | np.ndarray]:
    """The image, whose size is known and allowed before a file's pixels are decoded."""
    opening: AbstractContextManager[Image.Image | np.ndarray]
    if isinstance(source, str | os.PathLike):
        opening = _open_file(source)
    elif isinstance(source, Image.Image | np.ndarray):
        opening = nullcontext(
            _from_array(source, bgr) if isinstance(source, np.ndarray) else source
        )
    else:
        raise TypeError(f'An image is a path, a PIL image or an array, not {type(source).__name__}')
    with opening as image:
        if not 0 < (count := pixel_count(image)) <= MAX_PIXELS:
            raise ImageError(f'it has {count:,} pixels, and must have 1 to {MAX_PIXELS:,}')
        yield image


def pixel_count(image: Image.Image | np.ndarray) -> int:
    return math.prod(image.shape[:2] if isinstance(image, np.ndarray) else image.size)


@contextmanager
def _open_file(path: str | os.PathLike[str]) -> Iterator[Image.Image]:
    try:
        with _WARNING_FILTERS, warnings.catch_warnings():
            warnings.simplefilter('ignore', Image.DecompressionBombWarning)
            # Pillow hands EPS to Ghostscript, which runs it as a program.
            Image.init()
            image = Image.open(path, formats=[name for name in Image.OPEN if name != 'EPS'])
        with image:
            if isinstance(path, Page):
                image.seek(path.number - 1)
            yield image
    except Image.DecompressionBombError:
        raise ImageError(f'{os.fspath(path)}: it has over {MAX_PIXELS:,} pixels') from None
    except Exception as error:  # A damaged file can make a decoder raise anything.
        raise ImageError(
            f'{os.fspath(path)}: {getattr(error, "strerror", None) or error}'
        ) from None


def _from_array(array: np.ndarray, bgr: bool) -> Image.Image | np.ndarray:
    array = array[..., 0] if array.shape[2:] == (1,) else array
    if array.ndim < 2 or array.shape[2:] not in ((), (3,), (4,)) or array.dtype.kind not in 'buif':
        raise ImageError(
            f'An array must hold numbers as (H, W), (H, W, 3) or (H, W, 4), '
            f'not {array.dtype} as {array.shape}'
        )
    array = _as_bytes(array)
    if bgr and array.ndim == 3:
        array = array[..., [2, 1, 0, 3][: array.shape[2]]]
    return array if array.shape[2:] == (3,) else Image.fromarray(array)


def _as_bytes(array: np.ndarray) -> np.ndarray:
    """White is 1, or 255, or the top of the 10 to 16 bits that the values need."""
    if array.dtype == np.uint8:
        return array
    peak = float(array.max(initial=0))
    if not np.isfinite(peak):
        raise ImageError('the pixels hold NaN or infinity')
    # Floats overshoot a little after resampling.
    slack = 1.2 if array.dtype.kind == 'f' else 1
    white = next((top for top in (1, 255, 1023, 4095, 16383, 65535) if peak <= slack * top), peak)
    return (array * np.float32(255 / white) + np.float32(0.5)).clip(0, 255).astype(np.uint8)


def pixels_of(image: Image.Image | np.ndarray) -> np.ndarray:
    if isinstance(image, np.ndarray):
        return np.ascontiguousarray(image)
    image.load()
    # Not `exif_transpose`, which also rewrites the tags, though only the pixels are wanted.
    if turn := _TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1)):
        image = image.transpose(Image.Transpose[turn])
    if image.mode in _DEEP_MODES:
        image = Image.fromarray(_as_bytes(np.asarray(image)))
    is_transparent = image.mode.endswith(('A', 'a')) or 'transparency' in image.info
    backdrop = _backdrop_for(image) if is_transparent else None
    pixels = np.empty((image.height, image.width, 3), np.uint8)
    # In strips, as each conversion makes a copy.
    rows = max(1, _STRIP_PIXELS // image.width)
    for top in range(0, image.height, rows):
        strip = image.crop((0, top, image.width, min(top + rows, image.height)))
        if backdrop:
            strip = Image.alpha_composite(
                Image.new('RGBA', strip.size, backdrop), strip.convert('RGBA')
            )
        pixels[top : top + rows] = np.asarray(strip.convert('RGB'))
    return pixels


def _backdrop_for(image: Image.Image) -> str:
    """White, unless what is drawn on it would vanish there."""
    sample = image.resize((256, 256), Image.Resampling.NEAREST).convert('RGBA').convert('LA')
    grey, alpha = np.asarray(sample, float).reshape(-1, 2).T
    return 'black' if alpha[grey < 200].sum() < 0.01 * alpha.sum() else 'white'
