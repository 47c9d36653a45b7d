"""`dbnetpp eval`"""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from .detect import add_model_options, open_detector
from .prepare import add_label_options

if TYPE_CHECKING:
    from ..evaluation.inputs import LabelledImage, LabelledSet, Predictions
    from ..preparation.collection import Item

_BUNDLED = 'bundled'
_SCORED_SPLITS = ('test', 'val')


def add_parser(commands: Any) -> ArgumentParser:
    parser = commands.add_parser('eval', help='score a model on labelled images, with a report')
    add = parser.add_argument
    add('labels', type=Path, help='a prepared folder or split, or anything that `prepare` reads')
    # One list keeps their order: a model is a string in it, and a file of predictions a path.
    add(
        '--model',
        action='append',
        dest='sources',
        metavar='MODEL',
        help=f'a checkpoint, an .onnx file, or {_BUNDLED} (the default); give two to compare them',
    )
    add(
        '--predictions',
        action='append',
        dest='sources',
        type=Path,
        metavar='FILE',
        help='the JSON lines of `dbnetpp detect`, in place of a model',
    )
    add('--protocol', choices=('iou', 'deteval'), default='iou', help='how to match (default: iou)')
    add(
        '--report',
        type=Path,
        default=Path('eval_report.html'),
        metavar='FILE',
        help='the HTML file to write (default: %(default)s)',
    )
    add('--worst', type=int, default=6, metavar='N', help='images to draw in it (default: 6)')
    add = parser.add_argument_group('label options').add_argument
    add('--split', choices=('train', 'val', 'test'), help='by default test, or else val')
    add_label_options(add)
    add_model_options(parser)
    return parser


def run(args: Namespace) -> None:
    from ..evaluation.report import require_replaceable, write_report
    from ..evaluation.results import evaluate
    from ..evaluation.summary import Summary, printable

    sources = args.sources or [_BUNDLED]
    _check_options(sources, args)
    require_replaceable(args.report)
    # For the images that label files embed.
    with TemporaryDirectory() as scratch:
        labels = _read_labels(args, Path(scratch))
        results = [
            evaluate(labels.images, predictions, args.protocol)
            for predictions in _predictions(sources, labels.images, args)
        ]
        summary = Summary(labels, args.protocol, results)
        print(summary, flush=True)
        write_report(args.report, summary, args.worst)
    print(printable(f'Wrote {args.report}'))


def _check_options(sources: Sequence[str | Path], args: Namespace) -> None:
    if len(sources) > 2:
        raise ValueError(f'Two models or prediction files can be compared, not {len(sources)}')
    if args.worst < 0:
        raise ValueError(f'--worst must be 0 or more, got {args.worst}')
    if args.score_thr is not None and not 0 <= args.score_thr <= 1:
        raise ValueError(f'--score-thr must be from 0 to 1, got {args.score_thr}')
    if all(isinstance(source, Path) for source in sources):
        add_model_options(options := ArgumentParser())
        for name in vars(options.parse_args([])):
            if name != 'score_thr' and getattr(args, name) is not None:
                raise ValueError(f'--{name.replace("_", "-")} cannot change saved predictions')


def _predictions(
    sources: Sequence[str | Path], images: Sequence[LabelledImage], args: Namespace
) -> list[Predictions]:
    from ..evaluation.model_predictions import predict
    from ..evaluation.saved_predictions import read_predictions

    # Both are opened before either model runs, so that a wrong name fails at once.
    opened = [
        read_predictions(source, images, args.score_thr)
        if isinstance(source, Path)
        else partial(predict, source, open_detector(None if source == _BUNDLED else source, args))
        for source in sources
    ]
    return [each(images) if isinstance(each, partial) else each for each in opened]


def _read_labels(args: Namespace, scratch: Path) -> LabelledSet:
    from ..evaluation.inputs import LabelledSet
    from ..preparation.collection import collect, settle_frames
    from ..preparation.splits import sort_into_splits

    for path in filter(None, (args.labels, args.images)):
        if not path.exists():
            raise FileNotFoundError(f'{path} does not exist')
    source = _prepared_split(args.labels, args.split) or args.labels
    image_root = args.images and args.images.resolve()
    found = collect(source.resolve(), image_root, scratch, args.format, False)
    splits = sort_into_splits(found.items, None)
    split = args.split or next((each for each in _SCORED_SPLITS if each in splits), 'train')
    if split not in splits:
        raise ValueError(f'{source} has no {split} split; leave out --split')
    name, items = f'{source} ({split} split)' if len(splits) > 1 else str(source), splits[split]
    settle_frames(items, args.frame)
    images = _labelled_images(items, scratch)
    if all(image.ignored.all() for image in images):
        raise ValueError(f'{name} has no labels that are not ignored, so there is nothing to score')
    left_out: dict[str, Sequence[object]] = {'Labels without images': found.labels_without_image}
    # The images around a single file are often those of another split.
    if source.is_dir():
        left_out['Images without labels'] = found.unlabelled_images
    notes = [
        f'{title}, which are not scored: {len(entries)}, such as {entries[0]}'
        for title, entries in left_out.items()
        if entries
    ]
    return LabelledSet(name, images, notes)


def _prepared_split(folder: Path, wanted: str | None) -> Path | None:
    files = {path.stem.removeprefix('textdet_'): path for path in folder.glob('textdet_*.json')}
    if not files:
        return None
    candidates = [wanted] if wanted else _SCORED_SPLITS
    if present := [files[name] for name in candidates if name in files]:
        return present[0]
    raise ValueError(
        f'{folder} has no {" or ".join(candidates)} split. Name one of its files instead, such as '
        f'{min(files.values())}'
    )


def _labelled_images(items: Sequence[Item], scratch: Path) -> list[LabelledImage]:
    """With the labels that `mim test` would read after `prepare`."""
    import numpy as np

    from ..evaluation.inputs import LabelledImage
    from ..formats.base import VIEW
    from ..geometry.polygons import as_points
    from ..preparation.records import make_records

    images = []
    for item, record in zip(items, make_records(items, scratch, [], Counter()), strict=True):
        given = item.page.instances
        # `mim test` takes MMOCR's format as it is, with no repairs.
        is_prepared = item.reader.format == 'mmocr'
        labels = [label._asdict() for label in given] if is_prepared else record['instances']
        images.append(
            LabelledImage(
                path=item.image,
                size=item.size,
                orientation=item.header.orientation,
                as_displayed=item.frame == VIEW,
                polygons=[as_points(label['polygon']) for label in labels],
                ignored=np.array([label['ignore'] for label in labels], bool),
                texts=[label.text for label in given],
                classes=[label.category for label in given],
            )
        )
    return images
