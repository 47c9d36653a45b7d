"""The images that the files and folders on a command line stand for."""

import sys
from collections.abc import Callable, Container, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ..files import IMAGE_SUFFIXES, walk
from ..images.loading import DPI, File, ImageError, NotAnImageError, Page, pages_of


class Inputs(NamedTuple):
    images: list[File | Page]
    other_files: list[Path]


def list_images(
    paths: Iterable[Path],
    on_error: Callable[[Exception], None],
    skipped: Sequence[Path] = (),
    pages: Container[int] | None = None,
    dpi: float = DPI,
) -> Inputs:
    """Folders are searched at any depth, except the `skipped` ones; `-` is standard input.

    A file's content decides whether it is an image. One that is named like an image, or on the
    command line, has to be one.
    """
    inputs = Inputs([], [])
    for path in paths:
        is_folder, others = path.is_dir(), len(inputs.other_files)
        files = list(walk(path, *skipped, on_error=on_error)) if is_folder else [path]
        for file in files:
            try:
                # Opening a pipe in a folder would wait for ever.
                if is_folder and file.exists() and not file.is_file():
                    raise NotAnImageError(f'{file}: it is not a regular file')
                inputs.images.extend(pages_of(_readable(file), pages, dpi))
            except ImageError as error:
                is_stray = is_folder and file.suffix.lower() not in (*IMAGE_SUFFIXES, '.pdf')
                if is_stray and isinstance(error, NotAnImageError):
                    inputs.other_files.append(file)
                else:
                    on_error(error)
        if len(files) == len(inputs.other_files) - others:
            on_error(ImageError(f'{path}: the folder holds no images'))
    return inputs


def _readable(file: Path) -> File:
    """A pipe can be read only once."""
    if str(file) == '-':
        return sys.stdin.buffer.read()
    return file.read_bytes() if file.is_fifo() else file
