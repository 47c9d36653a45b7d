"""Finding files, and writing them whole."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

IMAGE_SUFFIXES = ('.jpg', '.jpeg', '.jfif', '.png', '.bmp', '.tif', '.tiff', '.webp', '.gif')


def reraise(error: Exception) -> None:
    raise error


def walk(
    root: Path, *skipped: Path, on_error: Callable[[Exception], None] = reraise
) -> Iterator[Path]:
    """Every visible file, through linked folders too, but nothing in `skipped` below the root."""
    seen = {*map(os.path.realpath, skipped)} - {os.path.realpath(root)}
    for folder, subfolders, names in os.walk(root, onerror=on_error, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            subfolders.clear()
            continue
        seen.add(real)
        subfolders[:] = sorted(name for name in subfolders if _is_visible(name))
        parent = Path(folder)
        yield from (parent / name for name in sorted(names) if _is_visible(name))


def _is_visible(name: str) -> bool:
    return not name.startswith('.') and name != '__MACOSX'


@contextmanager
def written_whole(*paths: Path) -> Iterator[list[Path]]:
    """Yield a stand-in for each path; they take the real names only when all are complete."""
    parts = [path.with_name(f'.{os.getpid()}.{path.name}') for path in paths]
    try:
        for path in paths:
            path.parent.mkdir(parents=True, exist_ok=True)
        yield parts
        for part, path in zip(parts, paths, strict=True):
            part.replace(path)
    finally:
        for part in parts:
            part.unlink(missing_ok=True)
