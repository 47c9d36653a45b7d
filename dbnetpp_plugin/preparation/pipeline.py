"""The steps of `prepare`, in order."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from ..files import atomic_write
from ..formats.base import located, read_json
from ..formats.mmocr_json import class_names, metainfo_for
from .classes import settle_classes
from .collection import Item, collect, copy_where_needed, settle_frames
from .config_file import config_path_in, write_config
from .contact_sheet import write_contact_sheet
from .records import make_records
from .report import Report
from .splits import SPLITS, hold_out, in_two_splits, sort_into_splits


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
    if val is not None and not 0 < val < 1:
        raise ValueError(f'--val must be a share between 0 and 1, such as 0.1, not {val}')
    for path in filter(None, (source, images)):
        if not path.exists():
            raise FileNotFoundError(f'{path} does not exist')
    source, out, images = source.resolve(), out.resolve(), images and images.resolve()
    if out in (source, images):
        raise ValueError(f'--out must be a folder of its own, as {out} is never changed')

    found = collect(source, images, out, format, keep_unlabelled)
    splits = sort_into_splits(found.items, split)
    if val:
        if 'train' not in splits or 'val' in splits:
            raise ValueError(
                f'--val divides a training split; the source has {" and ".join(splits)}'
            )
        splits['train'], splits['val'] = hold_out(splits['train'], val)
    splits = {name: splits[name] for name in SPLITS if name in splits}
    items = [item for members in splits.values() for item in members]
    settle_frames(items, frame)

    paths = {name: out / f'textdet_{name}.json' for name in SPLITS}
    earlier = {name: _read_earlier(path) for name, path in paths.items() if path.exists()}
    for name in earlier.keys() & splits.keys():
        _require_replaceable(paths[name], earlier[name], items, source, overwrite)
    # Images that were held out of an earlier training split are back in this one.
    was_held_out = 'val' in earlier and earlier['val']['metainfo'].get('held_out')
    stale = {'val'} - splits.keys() if was_held_out and 'train' in splits else set()
    kept = {name: content for name, content in earlier.items() if name not in {*splits, *stale}}
    kept_classes = {paths[name]: class_names(content['metainfo']) for name, content in kept.items()}
    classes = settle_classes(items, classes, kept_classes)

    copies = copy_where_needed(items, out)
    counts: dict[str, Counter[str]] = {name: Counter() for name in splits}
    sheet = out / 'contact_sheet.jpg'
    write_contact_sheet(items, sheet)
    with atomic_write(*(paths[name] for name in splits)) as parts:
        for part, (name, members) in zip(parts, splits.items(), strict=True):
            is_held_out = bool(val) and name == 'val'
            metainfo = dict(metainfo_for(classes), source=str(source), held_out=is_held_out)
            records = make_records(members, out, classes, counts[name])
            part.write_text(
                json.dumps(dict(metainfo=metainfo, data_list=records)), encoding='utf-8'
            )
    for name in stale:
        paths[name].unlink()

    by_split = {name: [item.image for item in members] for name, members in splits.items()}
    by_split |= {
        name: [out / image['img_path'] for image in content['data_list']]
        for name, content in kept.items()
    }
    quads = not any(count['not quads'] for count in counts.values()) and all(
        map(_has_only_quads, kept.values())
    )
    is_config_new = write_config(out, by_split.keys(), quads, len(classes), model)
    config = config_path_in(out)
    written = [*(paths[name] for name in splits), sheet, *[config] * is_config_new]
    return Report(
        found, counts, in_two_splits(by_split), copies, written, config, {*by_split}, classes
    )


def _require_replaceable(
    path: Path, content: dict[str, Any], items: list[Item], source: Path, overwrite: bool
) -> None:
    if any(item.label == path for item in items):
        raise ValueError(f'{path} is the source, and is never changed; choose another --out')
    if not overwrite and content['metainfo'].get('source') != str(source):
        raise FileExistsError(f'{path} holds other labels; add --overwrite to replace it')


def _read_earlier(path: Path) -> dict[str, Any]:
    with located(path):
        content = read_json(path)
        return dict(metainfo=content['metainfo'], data_list=content['data_list'])


def _has_only_quads(content: dict[str, Any]) -> bool:
    labels = (label for image in content['data_list'] for label in image['instances'])
    return all(label['ignore'] or len(label['polygon']) == 8 for label in labels)
