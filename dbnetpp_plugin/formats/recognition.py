"""Which files are labels, and in which format."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from . import (
    coco,
    ctw1500,
    funsd,
    icdar,
    labelme,
    mlt,
    mmocr_json,
    paddle,
    synthtext,
    td500,
    totaltext,
    wildreceipt,
)
from .base import LabelError, Reader, located, numbered_lines
from .matlab import variable_names
from .rows import count_coordinates, split_row, starts_with_quad

# A file goes to the first reader whose signature it has. Of two variants, the earlier is preferred.
READERS = (
    ctw1500.XML_READER,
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
    coco.READER,
)
ALIASES = dict(icdar2015='icdar', sroie='icdar', paddleocr='paddle', ppocrlabel='paddle')
FORMATS = sorted({reader.format for reader in READERS} | ALIASES.keys())
SUFFIXES = frozenset(suffix for reader in READERS for suffix in reader.suffixes)

_HEAD_CHARACTERS = 8192
# Among this many rows for each, a doubtful row is a transcription such as "12,14, High Street".
_ROWS_A_DOUBT = 200


def recognise(
    paths: Iterable[Path], names_an_image: Callable[[Path], bool], wanted: str | None = None
) -> dict[Path, Reader]:
    """The reader of each label file. Any other file, such as a README, is left out."""
    if wanted not in (None, *FORMATS):
        raise ValueError(f'--format must be one of {", ".join(FORMATS)}, not {wanted!r}')
    wanted = ALIASES.get(wanted or '', wanted)
    readers = [reader for reader in READERS if wanted in (None, reader.format)]
    folders = defaultdict(list)
    for path in paths:
        folders[str(path.parent), path.suffix.lower()].append(path)

    found: dict[Path, Reader] = {}
    blank = []
    for (_, suffix), files in folders.items():
        candidates = [reader for reader in readers if suffix in reader.suffixes]
        signed = {path: _sniff(path, candidates) for path in files} if candidates else {}
        votes = Counter(filter(None, signed.values()))
        usual = votes.most_common(1)[0][0] if votes else None
        for path, reader in signed.items():
            # One row can look like another format of rows by chance.
            if reader and {reader.format, usual and usual.format} <= {'icdar', 'mlt', 'ctw1500'}:
                reader = usual
            # Among label files, one that is named after an image is empty or broken, not stray.
            if reader := reader or (usual if names_an_image(path) else None):
                found[path] = _within_limit(path, reader)
            elif (
                names_an_image(path) and path.stat().st_size < 99 and not any(numbered_lines(path))
            ):
                blank.append(path)
    if wanted is None:
        found = _of_one_format(found)
    elif not found:
        # The user knows best, and reading will say what does not fit.
        by_suffix = {suffix: reader for reader in readers for suffix in reader.suffixes}
        found = {
            path: _within_limit(path, by_suffix[suffix])
            for (_, suffix), files in folders.items()
            for path in files
            if suffix in by_suffix and names_an_image(path)
        }
    for path in blank:
        fitting = (reader for reader in found.values() if path.suffix.lower() in reader.suffixes)
        if reader := next(fitting, None):
            found[path] = reader
    return found


def _sniff(path: Path, candidates: list[Reader]) -> Reader | None:
    if path.suffix.lower() == '.mat':
        head = variable_names(path)
    else:
        with path.open(encoding='utf-8-sig', errors='replace') as file:
            head = file.read(_HEAD_CHARACTERS)
    return next((reader for reader in candidates if reader.signature.search(head)), None)


def _within_limit(path: Path, reader: Reader) -> Reader:
    if (size := path.stat().st_size) > reader.max_mebibytes << 20:
        raise LabelError(
            f'{path}: it has {size >> 20} MiB; the limit is {reader.max_mebibytes} MiB'
        )
    return reader


def _of_one_format(found: dict[Path, Reader]) -> dict[Path, Reader]:
    rows = [path for path, reader in found.items() if reader is icdar.READER]
    if _are_polygons(rows):
        found |= dict.fromkeys(rows, totaltext.ROWS_READER)
    # An earlier run's output may lie beside its source.
    found = {path: reader for path, reader in found.items() if reader.format != 'mmocr'} or found
    examples = {reader.format: path for path, reader in found.items()}
    if len(examples) > 1:
        listed = ', '.join(f'{name} ({path})' for name, path in examples.items())
        raise LabelError(f'There are labels in several formats: {listed}. Choose with --format.')
    return found


def _are_polygons(paths: list[Path]) -> bool:
    """Whether numbers after the eighth are more points, as in Total-Text, or text, as in ICDAR."""
    doubts, total = [], 0
    for path in paths:
        for number, line in numbered_lines(path):
            total += 1
            if line.count(',') == 8:
                continue
            with located(f'{path}, line {number}'):
                row = split_row(line)
                if row.numbers in (2, 4) and set(row.text_from(row.numbers)) == {'#'}:
                    return True
                if row.numbers < 10 or count_coordinates(row, has_transcriptions=False) == 8:
                    continue
                if not starts_with_quad(row):
                    return True
            if not path.name.lower().startswith('gt_'):
                doubts.append(f'{path}, line {number}: {row.text_from(8)[:40]!r}')
    if len(doubts) * _ROWS_A_DOUBT > total:
        raise LabelError(
            f'{doubts[0]} may be a transcription or more points. Say which, with --format icdar '
            '(four corners) or --format totaltext (polygons).'
        )
    return False
