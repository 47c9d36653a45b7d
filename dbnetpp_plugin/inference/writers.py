"""The files that `dbnetpp detect` writes for each image. None replaces an existing one."""

import json
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import cv2
from PIL import Image

from ..files import append_line, atomic_write
from ..formats.exports import hocr_page, labelme_page, ppocrlabel_labels
from ..images.loading import open_image
from .detections import Detections

# What both labelling tools open as it is.
_JPEG_SUFFIXES = ('.jpg', '.jpeg')
# These would break a line of `Label.txt`; the last are bytes of a name that is not UTF-8.
_UNSAFE = re.compile('[\x00-\x1f\x7f\x85\u2028\u2029\ud800-\udfff]')
_MAX_STEM_BYTES = 200


class Folder:
    """An output folder. `claim` is told of each new path before anything is written to it."""

    def __init__(
        self,
        path: Path,
        margin: float | None = None,
        claim: Callable[[list[Path]], None] = lambda paths: None,
    ) -> None:
        self.path = path
        self.margin = {} if margin is None else dict(margin=margin)
        self._claim = claim
        # Where the search for each name goes on, as thousands of images may share one.
        self._numbers: dict[str, Iterator[int]] = {}

    @contextmanager
    def new(self, found: Detections, *suffixes: str) -> Iterator[tuple[list[Path], list[Path]]]:
        """Free paths of the image's name with each suffix, and the stand-ins to write to."""
        stem = _UNSAFE.sub('_', Path(found.path or 'image').stem)
        stem = stem.encode()[:_MAX_STEM_BYTES].decode(errors='ignore')
        stem += f'-page{found.page}' if found.page else ''
        numbers = self._numbers.setdefault(stem + suffixes[0], count(1))
        names = (stem if number == 1 else f'{stem}-{number}' for number in numbers)
        candidates = ([self.path / f'{name}{suffix}' for suffix in suffixes] for name in names)
        paths = next(paths for paths in candidates if not any(map(os.path.lexists, paths)))
        self._claim(paths)
        with atomic_write(*paths) as parts:
            yield paths, parts


def save_drawing(found: Detections, folder: Folder) -> Path:
    with folder.new(found, '.jpg' if _is_jpeg(found) else '.png') as ((path,), (part,)):
        Image.fromarray(found.draw()).save(part, quality=92, compress_level=1)
    return path


def save_crops(found: Detections, folder: Folder) -> Path:
    """A folder of strips, numbered as the polygons are."""
    with folder.new(found, '') as ((path,), (part,)):
        part.mkdir()
        for index, strip in enumerate(found.crops(**folder.margin)):
            # On such small images, OpenCV takes a fraction of Pillow's time.
            _, png = cv2.imencode('.png', cv2.cvtColor(strip, cv2.COLOR_RGB2BGR))
            (part / f'{index:04}.png').write_bytes(png.data)
    return path


def save_mask(found: Detections, folder: Folder) -> Path:
    with folder.new(found, '.png') as ((path,), (part,)):
        Image.fromarray(found.mask(**folder.margin)).save(part, compress_level=1)
    return path


def save_hocr(found: Detections, folder: Folder) -> Path:
    name = _UNSAFE.sub('_', os.fspath(found.path or ''))
    with folder.new(found, '.hocr') as ((path,), (part,)):
        page = hocr_page(found.to_dict() | dict(image=name), found.lines, found.info.unit)
        part.write_text(page, encoding='utf-8')
    return path


def save_labelme(found: Detections, folder: Folder) -> Path:
    with _with_image(found, folder, '.json') as ((image, path), (_, part)):
        page = labelme_page(found.to_dict(), found.names, image.name)
        part.write_text(json.dumps(page, indent=1), encoding='utf-8')
    return path


def save_ppocrlabel(found: Detections, folder: Folder) -> Path:
    """Add a line to `Label.txt`, which names images by their folder and file."""
    if _UNSAFE.search(parent := folder.path.resolve().name):
        raise ValueError(f"PPOCRLabel cannot read a folder's name such as {parent!r}")
    with _with_image(found, folder) as ((image,), _):
        line = f'{parent}/{image.name}\t{json.dumps(ppocrlabel_labels(found.to_dict()))}'
    # The tool keeps only confirmed images in Label.txt, and finds the others in its cache.
    for name in ('Cache.cach', 'Label.txt'):
        append_line(folder.path / name, line, unless_last=True)
    return folder.path / 'Label.txt'


WRITERS: dict[str, Callable[[Detections, Folder], Path]] = dict(
    draw=save_drawing,
    crops=save_crops,
    masks=save_mask,
    hocr=save_hocr,
    labelme=save_labelme,
    ppocrlabel=save_ppocrlabel,
)


@contextmanager
def _with_image(found: Detections, folder: Folder, *beside: str) -> Iterator[Any]:
    """Both tools want a copy of the image with its labels."""
    source, is_jpeg = Path(found.path or ''), _is_jpeg(found)
    if found.path and source.parent.resolve() == folder.path.resolve():
        raise ValueError(
            f'{folder.path} holds the images; labels and copies need a folder of their own'
        )
    with folder.new(found, source.suffix if is_jpeg else '.png', *beside) as (paths, parts):
        if is_jpeg:
            shutil.copyfile(source, parts[0])
        else:
            Image.fromarray(found.pixels()).save(parts[0], compress_level=1)
        yield paths, parts


def _is_jpeg(found: Detections) -> bool:
    if found.page or not found.path or Path(found.path).suffix.lower() not in _JPEG_SUFFIXES:
        return False
    with open_image(found.path) as image:
        return image.format in ('JPEG', 'MPO')
