"""The files that `dbnetpp detect` writes. None takes the place of an existing one."""

import json
import os
import shutil
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

from PIL import Image

from .detections import Detections
from .images import Page

# What both labelling tools open as it is.
_PLAIN_SUFFIXES = ('.jpg', '.jpeg')


def save_drawing(found: Detections, folder: Path) -> Path:
    (path,) = _free_names(found, folder, '.jpg' if _is_plain(found) else '.png')
    Image.fromarray(found.draw()).save(path, quality=92, compress_level=1)
    return path


def save_crops(found: Detections, folder: Path) -> Path:
    """A folder of strips, numbered as the polygons are."""
    (path,) = _free_names(found, folder, '')
    path.mkdir()
    for index, strip in enumerate(found.crops()):
        Image.fromarray(strip).save(path / f'{index:04}.png', compress_level=1)
    return path


def save_labelme(found: Detections, folder: Path) -> Path:
    image, path = _copy_image(found, folder, '.json')
    shapes = [
        dict(label=name, points=points, group_id=None, shape_type='polygon', flags={})
        for name, points in zip(found.names, found.to_dict()['polygons'], strict=True)
    ]
    content: dict[str, Any] = dict(
        version='5.0.0', flags={}, shapes=shapes, imagePath=image.name, imageData=None
    )
    size = dict(imageWidth=found.size[0], imageHeight=found.size[1])
    path.write_text(json.dumps(content | size, indent=1), encoding='utf-8')
    return path


def save_ppocrlabel(found: Detections, folder: Path) -> Path:
    """Add a line to `Label.txt`, which names images by their folder and file."""
    (image,) = _copy_image(found, folder)
    labels: list[dict[str, Any]] = [
        # The tool's own word for text that nobody has typed yet.
        dict(
            transcription='TEMPORARY', points=polygon.round().astype(int).tolist(), difficult=False
        )
        | (dict(key_cls=name) if len(found.classes) > 1 else {})
        for name, polygon in zip(found.names, found.polygons, strict=True)
    ]
    path = folder / 'Label.txt'
    with path.open('a+b') as file:
        file.seek(max(0, file.tell() - 1))
        start = '' if file.read(1) in (b'', b'\n') else '\n'
        file.write(
            os.fsencode(f'{start}{folder.resolve().name}/{image.name}\t{json.dumps(labels)}\n')
        )
    return path


WRITERS: dict[str, Callable[[Detections, Path], Path]] = dict(
    draw=save_drawing, crops=save_crops, labelme=save_labelme, ppocrlabel=save_ppocrlabel
)


def _copy_image(found: Detections, folder: Path, *beside: str) -> list[Path]:
    """Both tools want the image with its labels. Returns its path, and those `beside` it."""
    source = Path(found.path or '')
    if source.parent.resolve() == folder.resolve():
        raise ValueError(f'{folder} holds the images; labels and copies need a folder of their own')
    paths = _free_names(found, folder, source.suffix if _is_plain(found) else '.png', *beside)
    if _is_plain(found):
        shutil.copyfile(source, paths[0])
    else:
        Image.fromarray(found.pixels()).save(paths[0])
    return paths


def _is_plain(found: Detections) -> bool:
    return Path(found.path or '').suffix.lower() in _PLAIN_SUFFIXES


def _free_names(found: Detections, folder: Path, *suffixes: str) -> list[Path]:
    """The image's name with each suffix, numbered if need be."""
    folder.mkdir(parents=True, exist_ok=True)
    stem = Path(found.path or 'image').stem
    stem += f'-page{found.path.number}' if isinstance(found.path, Page) else ''
    names = (stem if number == 1 else f'{stem}-{number}' for number in count(1))
    candidates = ([folder / f'{name}{suffix}' for suffix in suffixes] for name in names)
    return next(paths for paths in candidates if not any(map(os.path.lexists, paths)))
