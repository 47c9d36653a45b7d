"""The `dbnetpp` command: arguments and printing."""

import argparse
import json
import shlex
import sys
from collections.abc import Sequence
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import Any

from . import shipped_configs


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog='dbnetpp', description='DBNet++ for MMOCR.')
    commands = parser.add_subparsers(required=True, metavar='COMMAND')

    _add_detect(commands)
    _add_prepare(commands)
    _add_export(commands)
    config = commands.add_parser('config', help='list the configs, or write one out to edit')
    config.add_argument('name', nargs='?', help='the config to write, with its bases merged in')
    config.add_argument('--out', type=Path, help='the file to write (default: NAME.py)')
    config.set_defaults(run=_config)

    args = parser.parse_args(argv)
    try:
        args.run(args)
    except BrokenPipeError:
        # As under `| head`; Python would complain again when it flushes.
        sys.stdout = None
    except (OSError, ValueError) as error:
        parser.exit(1, f'dbnetpp: {error}\n')


def _add_detect(commands: Any) -> None:
    detect = commands.add_parser('detect', help='find text, and print a JSON line an image')
    add = detect.add_argument
    add('images', type=Path, nargs='+', metavar='IMAGE', help='files, or folders to search')
    add('--model', help='a checkpoint or an .onnx file (default: the bundled model)')
    add('--draw', type=Path, metavar='DIR', help='save pictures with the outlines')
    add('--crops', type=Path, metavar='DIR', help='save each text as a straight strip')
    add('--labelme', type=Path, metavar='DIR', help='save copies and labels to correct in LabelMe')
    add('--ppocrlabel', type=Path, metavar='DIR', help='the same for PPOCRLabel')
    switch = argparse.BooleanOptionalAction
    add(
        '--short-side',
        type=int,
        metavar='PIXELS',
        help="the size to look at (default: the model's)",
    )
    add('--score-thr', type=float, metavar='SCORE', help="the lowest score (default: the model's)")
    add('--quads', action=switch, help="rectangles, or free outlines (default: the model's)")
    add('--tiles', action=switch, help='look at the full resolution too (default: for large scans)')
    add('--device', help='such as cpu or cuda:1')
    add('--precision', help="float32, bfloat16 or float16 (default: the device's fastest)")
    detect.set_defaults(run=_detect)


def _detect(args: argparse.Namespace) -> None:
    from tqdm import tqdm

    from .inference.detector import TextDetector
    from .inference.inputs import list_images
    from .inference.outputs import WRITERS

    failures = []

    def report(error: Exception) -> None:
        failures.append(error)
        tqdm.write(f'dbnetpp: {error}', sys.stderr)

    folders = {name: folder for name in WRITERS if (folder := getattr(args, name))}
    images = list_images(args.images, report, [*folders.values()])
    options = ('device', 'precision', 'short_side', 'score_thr', 'quads', 'tiles')
    # MMEngine logs to standard output, which is for the results alone.
    with redirect_stdout(sys.stderr):
        detector = TextDetector(args.model, **{name: getattr(args, name) for name in options})
    for found in tqdm(
        detector.stream(images, report), total=len(images), unit=' images', leave=False
    ):
        record = found.to_dict()
        for name, folder in folders.items():
            try:
                record[name] = str(WRITERS[name](found, folder))
            except (OSError, ValueError) as error:
                report(OSError(f'--{name} failed for {record["image"]}: {error}'))
        with tqdm.external_write_mode() if sys.stdout.isatty() else nullcontext():
            print(json.dumps(record), flush=True)
    if failures:
        sys.exit(1)


def _add_export(commands: Any) -> None:
    export = commands.add_parser('export', help='write a checkpoint as ONNX or safetensors')
    add = export.add_argument
    add('checkpoint', help='a file, or dbnetpp://bundled')
    add('destination', type=Path, help='a name that ends in .onnx or .safetensors')
    add('--config', type=Path, help='use this config, not the one that the checkpoint stores')
    add('--int8', type=Path, nargs='+', metavar='IMAGE', help='quantise, by these typical images')
    add('--half', action='store_true', help='store .safetensors weights in fp16, at half the size')
    export.set_defaults(run=_export)


def _export(args: argparse.Namespace) -> None:
    from .inference.export import export

    print(export(args.checkpoint, args.destination, args.config, args.int8 or (), args.half))


def _add_prepare(commands: Any) -> None:
    prepare = commands.add_parser('prepare', help="turn labelled images into MMOCR's format")
    add = prepare.add_argument
    add('source', type=Path, help='a folder of images and labels, or one label file')
    add('--out', type=Path, required=True, help='the folder to write, such as data/NAME')
    add(
        '--split', choices=('train', 'val', 'test'), help='the split to take, or to call the source'
    )
    add('--val', type=float, metavar='SHARE', help='hold out this share of the training images')
    add(
        '--format',
        type=str.lower,
        help='such as icdar, totaltext, paddle, labelme or coco; by default it is recognised',
    )
    add('--images', type=Path, metavar='DIR', help='where the images are, if not in the source')
    add(
        '--frame',
        choices=('stored', 'view'),
        help='whether EXIF-rotated photos are labelled as stored, or as a viewer shows them',
    )
    add('--classes', nargs='*', metavar='NAME', help="keep the labels' classes, in this order")
    add('--keep-unlabelled', action='store_true', help='take images without labels to have no text')
    add('--overwrite', action='store_true', help='replace splits that came from another source')
    prepare.set_defaults(run=_prepare)


def _prepare(args: argparse.Namespace) -> None:
    from .preparation.pipeline import prepare  # Slow, and not needed for --help.

    print(prepare(**{name: value for name, value in vars(args).items() if name != 'run'}))


def _config(args: argparse.Namespace) -> None:
    if args.name is None:
        print(*shipped_configs.by_name(), sep='\n')
        return
    path = shipped_configs.write_out(args.name, args.out)
    print(f'Wrote {path}. Train it with:\n    mim train mmocr {shlex.quote(str(path))}')
