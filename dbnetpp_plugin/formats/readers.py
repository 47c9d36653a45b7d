"""Every reader, and the names that `--format` takes."""

from . import (
    coco,
    ctw1500,
    cvat,
    funsd,
    icdar,
    label_studio,
    labelme,
    mlt,
    mmocr_json,
    paddle,
    synthtext,
    td500,
    totaltext,
    voc,
    wildreceipt,
    yolo,
)
from .base import Reader

# A file goes to the first reader whose signature it has. Of two variants, the earlier is preferred.
READERS = (
    ctw1500.XML_READER,
    cvat.READER,
    voc.READER,
    yolo.READER,
    ctw1500.TEXT_READER,
    mlt.READER,
    totaltext.OFFICIAL_READER,
    wildreceipt.READER,
    paddle.READER,
    td500.READER,
    icdar.READER,
    totaltext.ROWS_READER,
    synthtext.READER,
    totaltext.MATLAB_READER,
    labelme.READER,
    funsd.READER,
    mmocr_json.READER,
    label_studio.READER,
    coco.READER,
    paddle.JSON_READER,
)
FORMATS = sorted({reader.format for reader in READERS})
SUFFIXES = frozenset(suffix for reader in READERS for suffix in reader.suffixes)
_ALIASES = {
    **dict.fromkeys(('icdar2015', 'sroie', 'rctw'), 'icdar'),
    **dict.fromkeys(('paddleocr', 'ppocrlabel'), 'paddle'),
    **dict.fromkeys(('xanylabeling', 'anylabeling'), 'labelme'),
    **dict.fromkeys(('pascalvoc', 'labelimg', 'rolabelimg'), 'voc'),
}


def readers_of(format: str | None) -> list[Reader]:
    """All of them for None. Hyphens and spaces do not count, as in Total-Text or Label Studio."""
    if format is None:
        return list(READERS)
    name = ''.join(filter(str.isalnum, format.lower()))
    if readers := [reader for reader in READERS if reader.format == _ALIASES.get(name, name)]:
        return readers
    raise ValueError(f'--format must be one of {", ".join(FORMATS)}, not {format!r}')
