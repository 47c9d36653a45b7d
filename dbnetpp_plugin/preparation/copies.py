"""Copies of the images that MMOCR would not load as the labels need them."""

from collections.abc import Sequence
from pathlib import Path

from PIL import Image
from tqdm import tqdm

from ..files import atomic_write
from ..formats.base import VIEW
from ..images.loading import read_image
from .collection import Item, place_in


def copy_where_needed(items: Sequence[Item], out: Path) -> int:
    """Point each such item at 8-bit RGB pixels without EXIF, which every loader reads alike."""
    wanted = [
        item
        for item in items
        if not item.header.suits_opencv or (item.header.orientation > 1 and item.frame == VIEW)
    ]
    for item in tqdm(
        wanted, 'Copying', unit=' images', leave=False, disable=None if wanted else True
    ):
        image = Image.fromarray(read_image(item.image, exif=item.frame == VIEW))
        item.image = place_in(out, item.image, '.jpg' if item.header.is_lossy else '.png')
        with atomic_write(item.image) as (part,):
            if item.header.is_lossy:
                image.save(part, 'JPEG', quality=95, subsampling=0)
            else:
                image.save(part, 'PNG', compress_level=1)
    return len(wanted)
