"""One picture that shows whether the labels lie on their text."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from ..files import atomic_write
from ..geometry.drawing import stroke
from ..geometry.polygons import as_points
from ..images.loading import read_image
from ..images.resizing import resize
from .collection import Item

_COLUMNS, _TILES, _SIDE, _CAPTION = 4, 16, 400, 18
_TEXT, _IGNORED = (0, 255, 0), (0, 0, 255)


def write_contact_sheet(items: Sequence[Item], path: Path) -> None:
    """Photos with an EXIF rotation come first, as a wrong frame is likeliest there."""
    labelled = [item for item in items if item.page.instances] or items
    rotated = _spread([item for item in labelled if item.header.orientation > 1], _TILES // 2)
    shown = {id(item): item for item in (*rotated, *_spread(labelled, _TILES))}
    tiles = [_tile(item) for item in list(shown.values())[:_TILES]]
    tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % _COLUMNS)
    sheet = np.vstack([np.hstack(tiles[i : i + _COLUMNS]) for i in range(0, len(tiles), _COLUMNS)])
    with atomic_write(path) as (part,):
        part.write_bytes(cv2.imencode('.jpg', sheet)[1].tobytes())


def _spread(items: Sequence[Item], count: int) -> Sequence[Item]:
    return items[:: max(1, len(items) // count)][:count]


def _tile(item: Item) -> np.ndarray:
    """The pixels as training loads them, without any EXIF rotation."""
    scale = _SIDE / max(item.size)
    pixels = resize(read_image(item.image, exif=False), scale)
    height, width = pixels.shape[:2]
    tile = np.zeros((_SIDE + _CAPTION, _SIDE, 3), np.uint8)
    tile[:height, :width] = pixels[..., ::-1]
    for label in item.page.instances:
        stroke(tile, as_points(label.polygon) * scale, _IGNORED if label.ignore else _TEXT, 1)
    caption = item.image.name.encode('ascii', 'replace').decode()
    cv2.putText(tile, caption, (2, height + 13), cv2.FONT_HERSHEY_SIMPLEX, 0.45, (255, 255, 255))
    return tile
