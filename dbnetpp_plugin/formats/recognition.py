"""Which files are labels, and in which format."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from . import icdar, totaltext
from .base import NOT_UTF8, LabelError, Reader
from .matlab import variable_names
from .quads_or_polygons import are_polygons
from .readers import FORMATS, SUFFIXES, readers_of

type Found = dict[Path, Reader]
# An image that the file is named after, if there is one.
type Namesake = Callable[[Path], Path | None]

# In indented JSON, one polygon can fill many pages before the first key that shows the format.
_HEAD_CHARACTERS, _JSON_HEAD_CHARACTERS = 8192, 1 << 20
# One row can look like a row of another of these formats by chance.
_ALIKE = ({'icdar', 'mlt', 'ctw1500'}, {'yolo', 'td500'})


def recognise(paths: Sequence[Path], namesake: Namesake, wanted: str | None = None) -> Found:
    """The reader of each label file. Any other file, such as a README, is left out."""
    readers = readers_of(wanted)
    texts = [path for path in paths if not _is_matlab(path)]
    found = _by_signature(texts, readers, namesake)
    if wanted is None:
        found |= _polygon_rows(found)
    found |= _by_signature(_needed_matlab_files(paths, found, namesake), readers, namesake)
    if wanted is None:
        found = _of_one_format(found)
    elif not found:
        found = _by_suffix(paths, readers, namesake)
    found |= _blank_files([path for path in texts if path not in found], found, namesake)
    for path, reader in found.items():
        _require_within_limit(path, reader)
    return found


def why_nothing_is_read(
    source: Path, paths: Sequence[Path], namesake: Namesake, wanted: str | None
) -> str:
    """About the likeliest of the files that might have been labels."""
    known = f'The known formats are {", ".join(FORMATS)}.'
    if not paths:
        return f'There are no label files in {source}. {known}'
    path = max(
        paths, key=lambda p: (bool(namesake(p)), p.suffix.lower() in SUFFIXES, p.stat().st_size)
    )
    if path.suffix.lower() in SUFFIXES and not _is_matlab(path):
        if '\0' in (head := _head(path))[:4]:
            return f'{path}: {NOT_UTF8}'
        if not head.strip():
            return f'{path} is empty, and no other file shows the format. {known}'
    problem = f'is not in the format {wanted}' if wanted else 'is in an unknown format'
    return f'{path} {problem}. {known}'


def _by_signature(paths: Sequence[Path], readers: list[Reader], namesake: Namesake) -> Found:
    folders = defaultdict(list)
    for path in paths:
        folders[str(path.parent), path.suffix.lower()].append(path)
    found: Found = {}
    for (_, suffix), files in folders.items():
        if candidates := [reader for reader in readers if suffix in reader.suffixes]:
            found |= _in_one_folder(files, candidates, namesake)
    return found


def _in_one_folder(paths: list[Path], readers: list[Reader], namesake: Namesake) -> Found:
    signed = {path: _sniff(path, readers) for path in paths}
    if not (votes := Counter(filter(None, signed.values()))):
        return {}
    usual = votes.most_common(1)[0][0]
    found = {}
    for path, reader in signed.items():
        if reader:
            is_alike = any({reader.format, usual.format} <= formats for formats in _ALIKE)
            found[path] = usual if is_alike else reader
        elif namesake(path):
            # Among label files, one that is named after an image is empty or broken, not stray.
            found[path] = usual
    return found


def _needed_matlab_files(paths: Sequence[Path], found: Found, namesake: Namesake) -> list[Path]:
    """Opening one takes SciPy, so beside text labels only the rest of Total-Text is opened."""
    files = list(filter(_is_matlab, paths))
    formats = {reader.format for reader in found.values()} - {'mmocr'}
    if not files or not formats:
        return files
    labelled = {None, *map(namesake, found)}
    files = [path for path in files if path.name.lower().startswith(('gt_', 'poly_gt_'))]
    return [path for path in files if 'totaltext' in formats and namesake(path) not in labelled]


def _by_suffix(paths: Sequence[Path], readers: list[Reader], namesake: Namesake) -> Found:
    """The user has named the format, and reading will say what does not fit."""
    by_suffix = {suffix: reader for reader in readers for suffix in reader.suffixes}
    fitting = {path: by_suffix[s] for path in paths if (s := path.suffix.lower()) in by_suffix}
    return {path: reader for path, reader in fitting.items() if namesake(path) or len(paths) == 1}


def _blank_files(paths: list[Path], found: Found, namesake: Namesake) -> Found:
    """A folder of empty label files has no signature, and its images have no text."""
    by_suffix = {suffix: reader for reader in found.values() for suffix in reader.suffixes}
    return {
        path: by_suffix[path.suffix.lower()]
        for path in paths
        if path.suffix.lower() in by_suffix and namesake(path) and not _head(path).strip()
    }


def _polygon_rows(found: Found) -> Found:
    """Rows of quads and rows of longer polygons have the same signature."""
    rows = [path for path, reader in found.items() if reader is icdar.READER]
    for path in rows:
        _require_within_limit(path, icdar.READER)
    return dict.fromkeys(rows, totaltext.ROWS_READER) if are_polygons(rows) else {}


def _of_one_format(found: Found) -> Found:
    # An earlier run's output may lie beside its source.
    found = {path: reader for path, reader in found.items() if reader.format != 'mmocr'} or found
    examples = {reader.format: path for path, reader in found.items()}
    if len(examples) > 1:
        listed = ', '.join(f'{name} ({path})' for name, path in examples.items())
        raise LabelError(f'There are labels in several formats: {listed}. Choose with --format.')
    return found


def _sniff(path: Path, readers: list[Reader]) -> Reader | None:
    def first_in(head: str) -> Reader | None:
        return next((reader for reader in readers if reader.signature.search(head)), None)

    found = first_in(variable_names(path) if _is_matlab(path) else _head(path))
    if found is None and path.suffix.lower() == '.json':
        return first_in(_head(path, _JSON_HEAD_CHARACTERS))
    return found


def _head(path: Path, characters: int = _HEAD_CHARACTERS) -> str:
    with path.open(encoding='utf-8-sig', errors='replace') as file:
        return file.read(characters)


def _is_matlab(path: Path) -> bool:
    return path.suffix.lower() == '.mat'


def _require_within_limit(path: Path, reader: Reader) -> None:
    if (size := path.stat().st_size) > reader.max_mebibytes << 20:
        raise LabelError(
            f'{path}: it has {size >> 20} MiB; the limit is {reader.max_mebibytes} MiB'
        )
