"""The steps of `prepare`, in order."""

from pathlib import Path

from .classes import settle_classes
from .collection import collect, settle_frames
from .config_file import config_path_in, write_config
from .contact_sheet import write_contact_sheet
from .copies import copy_where_needed
from .report import Report
from .split_files import kept_splits, remove_other_splits, split_file, write_splits
from .splits import divide, in_two_splits

_MODELS = ('mobile', 'r18', 'r50')


def prepare(
    source: Path,
    out: Path,
    *,
    split: str | None = None,
    val: float | None = None,
    format: str | None = None,
    images: Path | None = None,
    frame: str | None = None,
    classes: list[str] | None = None,
    model: str = 'mobile',
    keep_unlabelled: bool = False,
    overwrite: bool = False,
) -> Report:
    """The arguments are those of `dbnetpp prepare`."""
    _check_options(val, model)
    source, out, images = _resolved(source, out, images)

    found = collect(source, images, out, format, keep_unlabelled)
    splits = divide(found.items, split, val)
    items = [item for members in splits.values() for item in members]
    settle_frames(items, frame)
    kept = kept_splits(out, splits, source, overwrite)
    classes = settle_classes(items, classes, {old.path: old.classes for old in kept.values()})

    copies = copy_where_needed(items, out)
    sheet = out / 'contact_sheet.jpg'
    write_contact_sheet(items, sheet)
    counts = write_splits(out, splits, classes, source, is_val_held_out=bool(val))
    by_split = {name: [item.image for item in members] for name, members in splits.items()}
    by_split |= {name: old.images for name, old in kept.items()}
    remove_other_splits(out, by_split)

    quads = not any(count['not quads'] for count in counts.values())
    quads = quads and all(old.has_only_quads for old in kept.values())
    written, config = [*(split_file(out, name) for name in splits), sheet], config_path_in(out)
    if write_config(out, by_split.keys(), quads, len(classes), model):
        written.append(config)
    return Report(
        found, counts, in_two_splits(by_split), copies, written, config, {*by_split}, classes
    )


def _check_options(val: float | None, model: str) -> None:
    if val is not None and not 0 < val < 1:
        raise ValueError(f'--val must be a share between 0 and 1, such as 0.1, not {val}')
    if model not in _MODELS:
        raise ValueError(f'--model must be one of {", ".join(_MODELS)}, not {model!r}')


def _resolved(source: Path, out: Path, images: Path | None) -> tuple[Path, Path, Path | None]:
    for path in filter(None, (source, images)):
        if not path.exists():
            raise FileNotFoundError(f'{path} does not exist')
    source, out, images = source.resolve(), out.resolve(), images and images.resolve()
    if out in (source, images):
        raise ValueError(f'--out must be a folder of its own, as {out} is never changed')
    return source, out, images
