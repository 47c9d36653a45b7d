"""Any mode and depth of image as the 8-bit RGB pixels that a viewer shows."""

import numpy as np
from PIL import ExifTags, Image

_STRIP_PIXELS = 1 << 22
_DEEP_MODES = ('I', 'I;16', 'I;16B', 'I;16L', 'I;16N', 'F')
_EXIF_TRANSPOSES = {
    2: 'FLIP_LEFT_RIGHT',
    3: 'ROTATE_180',
    4: 'FLIP_TOP_BOTTOM',
    5: 'TRANSPOSE',
    6: 'ROTATE_270',
    7: 'TRANSVERSE',
    8: 'ROTATE_90',
}


def from_array(array: np.ndarray, bgr: bool) -> np.ndarray:
    array = array[..., 0] if array.shape[2:] == (1,) else array
    if array.ndim < 2 or array.shape[2:] not in ((), (3,), (4,)) or array.dtype.kind not in 'buif':
        raise ValueError(
            f'it must hold numbers as (H, W), (H, W, 3) or (H, W, 4), '
            f'not {array.dtype} as {array.shape}'
        )
    array = _as_bytes(array)
    if bgr and array.ndim == 3:
        array = array[..., [2, 1, 0, 3][: array.shape[2]]]
    is_rgb = array.shape[2:] == (3,)
    return np.ascontiguousarray(array) if is_rgb else from_pil(Image.fromarray(array))


def exif_orientation(tags: Image.Exif) -> int:
    """From 1 to 8. Viewers show a file with any other value as it is stored."""
    orientation = tags.get(ExifTags.Base.Orientation)
    return orientation if orientation in _EXIF_TRANSPOSES else 1


def from_pil(image: Image.Image, exif: bool = True) -> np.ndarray:
    """Without `exif`, the pixels stay as they are stored."""
    image.load()
    # Not `exif_transpose`, which also rewrites the tags, though only the pixels are wanted.
    if exif and (name := _EXIF_TRANSPOSES.get(exif_orientation(image.getexif()))):
        image = image.transpose(Image.Transpose[name])
    if image.mode in _DEEP_MODES:
        image = Image.fromarray(_as_bytes(np.asarray(image)))
    is_transparent = image.mode.endswith(('A', 'a')) or 'transparency' in image.info
    backdrop = _backdrop_for(image) if is_transparent else None
    pixels = np.empty((image.height, image.width, 3), np.uint8)
    # In strips, as each conversion makes a copy.
    rows = max(1, _STRIP_PIXELS // image.width)
    for top in range(0, image.height, rows):
        box = (0, top, image.width, min(top + rows, image.height))
        strip = image if rows >= image.height else image.crop(box)
        if backdrop:
            strip = Image.alpha_composite(
                Image.new('RGBA', strip.size, backdrop), strip.convert('RGBA')
            )
        pixels[top : top + rows] = np.asarray(
            strip if strip.mode == 'RGB' else strip.convert('RGB')
        )
    return pixels


def _as_bytes(array: np.ndarray) -> np.ndarray:
    """White is 1, or 255, or the top of the 10 to 16 bits that the values need."""
    if array.dtype == np.uint8:
        return array
    peak = float(array.max(initial=0))
    if not np.isfinite(peak):
        raise ValueError('the pixels hold NaN or infinity')
    # Floats overshoot a little after resampling.
    slack = 1.2 if array.dtype.kind == 'f' else 1
    white = next((top for top in (1, 255, 1023, 4095, 16383, 65535) if peak <= slack * top), peak)
    return (array * np.float32(255 / white) + np.float32(0.5)).clip(0, 255).astype(np.uint8)


def _backdrop_for(image: Image.Image) -> str:
    """White, unless what is drawn on it would vanish there."""
    sample = image.resize((256, 256), Image.Resampling.NEAREST).convert('RGBA').convert('LA')
    grey, alpha = np.asarray(sample, float).reshape(-1, 2).T
    return 'black' if alpha[grey < 200].sum() < 0.01 * alpha.sum() else 'white'
