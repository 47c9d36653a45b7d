"""`dbnetpp detect`"""

import json
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..inference.detector import TextDetector

_DETECTOR_OPTIONS = 'unit config device precision short_side score_thr quads tiles dpi'.split()  # noqa: SIM905
_LAST_PAGE = 100_000


def add_parser(commands: Any) -> ArgumentParser:
    parser = commands.add_parser('detect', help='find text, and print a JSON line per image')
    add = parser.add_argument
    add(
        'images',
        type=Path,
        nargs='+',
        metavar='IMAGE',
        help='images, PDFs, folders, or - for stdin',
    )
    add(
        '--pages', type=_page_numbers, metavar='RANGES', help='of PDFs and TIFFs, such as 1-3,7,10-'
    )
    add('--dpi', type=float, help='the resolution for PDFs (default: 144)')
    add('--model', help='a checkpoint or an .onnx file (default: the bundled model)')
    add_model_options(parser)
    add = parser.add_argument_group('outputs').add_argument
    add(
        '--output',
        type=Path,
        metavar='FILE',
        help='add the lines to this file, and skip its images',
    )
    add('--draw', type=Path, metavar='DIR', help='pictures with the outlines')
    add('--crops', type=Path, metavar='DIR', help='each text as a straight, upright strip')
    add('--masks', type=Path, metavar='DIR', help='masks that cover the text')
    add('--margin', type=float, help='around crops (0.1) and in masks (0.25), in text heights')
    add('--hocr', type=Path, metavar='DIR', help='an hOCR file per image')
    add('--coco', type=Path, metavar='FILE', help='one COCO file for all images')
    add('--labelme', type=Path, metavar='DIR', help='copies and labels to correct in LabelMe')
    add('--ppocrlabel', type=Path, metavar='DIR', help='the same for PPOCRLabel')
    return parser


def add_model_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group('model options', "The defaults are the model's.").add_argument
    add('--unit', choices=('word', 'line'), help='what to report')
    add('--score-thr', type=float, metavar='SCORE', help='the lowest score to report')
    add('--short-side', type=int, metavar='PIXELS', help='the size to resize images to')
    add('--quads', action=BooleanOptionalAction, help='rectangles, or free outlines')
    add(
        '--tiles',
        action=BooleanOptionalAction,
        help='always, or never, run the full resolution too',
    )
    add('--device', help='such as cpu or cuda:1')
    add('--precision', help='float32, bfloat16, float16, or int8 for the bundled model')
    add('--config', type=Path, help='a config that you trust, for components of your own')


def open_detector(model: str | None, args: Namespace) -> TextDetector:
    from ..inference.detector import TextDetector

    options = {name: vars(args).get(name) for name in _DETECTOR_OPTIONS}
    # MMEngine logs to standard output, which is for the results alone.
    with redirect_stdout(sys.stderr):
        return TextDetector(model, **{k: v for k, v in options.items() if v is not None})


def run(args: Namespace) -> None:
    from tqdm import tqdm

    from ..inference.inputs import list_images
    from ..inference.journal import Journal
    from ..inference.writers import WRITERS, Folder

    failures = []

    def report(error: Exception) -> None:
        failures.append(error)
        tqdm.write(f'dbnetpp: {error}', sys.stderr)

    if args.coco and args.coco.exists():
        raise FileExistsError(f'{args.coco} exists; delete it or choose another --coco')
    detector = open_detector(args.model, args)
    journal = args.output and Journal(args.output)
    paths = {name: path for name in WRITERS if (path := getattr(args, name))}
    claim = dict(claim=journal.claim) if journal else {}
    folders = {name: Folder(path, args.margin, **claim) for name, path in paths.items()}
    images, others = list_images(args.images, report, [*paths.values()], args.pages, detector.dpi)
    if others:
        print(
            f'dbnetpp: skipped {len(others)} other file(s), such as {others[0]}',
            file=sys.stderr,
        )
    images = [image for image in images if image not in (journal or ())]
    records = []
    for found in tqdm(
        detector.stream(images, report),
        total=len(images),
        unit=' images',
        leave=False,
        disable=None,
    ):
        record = found.to_dict()
        for name, folder in folders.items():
            try:
                record[name] = str(WRITERS[name](found, folder))
            except (OSError, ValueError) as error:
                report(failure := OSError(f'--{name} failed for {record["image"]}: {error}'))
                # The image must not count as done, or the next run would skip it.
                if journal:
                    raise SystemExit(1) from failure
        if journal:
            journal.add(record)
            continue
        records += [record] if args.coco else []
        with tqdm.external_write_mode() if sys.stdout.isatty() else nullcontext():
            print(json.dumps(record), flush=True)
    if args.coco:
        _write_coco(args.coco, journal.records() if journal else records, detector)
    if failures:
        sys.exit(1)


def _write_coco(path: Path, records: Any, detector: TextDetector) -> None:
    from ..files import atomic_write
    from ..formats.exports import coco_file

    with atomic_write(path) as (part,):
        part.write_text(json.dumps(coco_file(records, detector.info.classes)), encoding='utf-8')


def _page_numbers(text: str) -> set[int]:
    numbers: set[int] = set()
    for part in text.split(','):
        match = re.fullmatch(r' *([1-9]\d{0,4}) *(- *([1-9]\d{0,4})?)? *', part)
        last = match and int(match[3] or (_LAST_PAGE if match[2] else match[1]))
        if not (match and last and int(match[1]) <= last):
            raise ArgumentTypeError(f'{part!r} is not a page or a range, such as 7, 1-3 or 10-')
        numbers.update(range(int(match[1]), last + 1))
    return numbers
