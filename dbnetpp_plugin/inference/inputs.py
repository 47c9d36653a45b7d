"""The images that files and folders on a command line stand for."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from ..files import IMAGE_SUFFIXES, walk
from .images import ImageError, Page, pages_of


def list_images(
    paths: Iterable[Path], on_error: Callable[[Exception], None], skipped: Sequence[Path] = ()
) -> list[Path | Page]:
    """Folders are searched at any depth, but for the `skipped` ones inside them."""
    images: list[Path | Page] = []
    for path in paths:
        files = [path]
        if path.is_dir():
            found = walk(path, *skipped, on_error=on_error)
            files = [file for file in found if file.suffix.lower() in IMAGE_SUFFIXES]
        if not files:
            on_error(ImageError(f'{path}: the folder holds no images'))
        for file in files:
            try:
                images += pages_of(file) or [file]
            except ImageError as error:
                on_error(error)
    return images
