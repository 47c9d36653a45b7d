"""Finding files, and writing them atomically."""

import os
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

IMAGE_SUFFIXES = (
    *('.jpg', '.jpeg', '.jfif', '.png', '.bmp', '.tif', '.tiff', '.webp', '.gif'),
    *('.avif', '.jp2', '.heic', '.heif', '.ppm', '.pgm'),
)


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
def atomic_write(*paths: Path, sync: bool = False) -> Iterator[list[Path]]:
    """Yield a stand-in for each file or folder; they take the real names when all are complete.

    With `sync` they are on the disk by then, so that they also outlast a power cut.
    """
    # The same name on every try, so that killed runs leave no pile of parts.
    parts = [p.with_name(f'.{zlib.crc32(os.fsencode(p.name)):08x}.part{p.suffix}') for p in paths]
    try:
        for part in parts:
            part.parent.mkdir(parents=True, exist_ok=True)
            remove(part)
        yield parts
        for part, path in zip(parts, paths, strict=True):
            if sync:
                with part.open('r+b') as file:
                    os.fsync(file)
            part.replace(path)
    finally:
        for part in parts:
            remove(part)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def append_line(path: Path, line: str, unless_last: bool = False) -> None:
    """All of the line or none of it, even on a full disk. `unless_last` makes a retry harmless."""
    content = f'{line}\n'.encode()
    with path.open('a+b', buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - len(content)))
        tail = file.readall()
        if unless_last and tail == content:
            return
        content = content if tail[-1:] in (b'', b'\n') else b'\n' + content
        try:
            while content:
                content = content[file.write(content) :]
        except BaseException:
            file.truncate(size)
            raise
