"""PDF pages as pixels."""

import math
import os
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

POINTS_PER_INCH = 72
# A poster is rendered at a lower resolution than the one asked for.
_MAX_PIXELS = 100_000_000
# PDFium is not thread-safe, and a fork must not inherit its lock while it is held.
_LOCK = threading.Lock()
if hasattr(os, 'register_at_fork'):
    os.register_at_fork(
        before=_LOCK.acquire, after_in_parent=_LOCK.release, after_in_child=_LOCK.release
    )


def is_pdf(head: bytes) -> bool:
    return head.lstrip(b'\xef\xbb\xbf \r\n\t').startswith(b'%PDF-')


def page_scales(file: Path | bytes, dpi: float) -> list[float]:
    """The pixels per point at which each page is rendered."""
    with _opened(file) as document:
        areas = [math.prod(document.get_page_size(index)) for index in range(len(document))]
    return [min(dpi / POINTS_PER_INCH, math.sqrt(_MAX_PIXELS / area)) for area in areas]


def render(file: Path | bytes, index: int, scale: float) -> np.ndarray:
    """RGB, as displayed, with the entries of its form."""
    with _opened(file) as document:
        document.init_forms()
        with closing(document[index].render(scale, rev_byteorder=True)) as bitmap:
            return np.array(bitmap.to_numpy()[..., :3])


@contextmanager
def _opened(file: Path | bytes) -> Iterator[Any]:
    import pypdfium2  # Most runs meet no PDF.

    with _LOCK, closing(pypdfium2.PdfDocument(file)) as document:
        yield document
