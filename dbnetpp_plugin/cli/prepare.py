"""`dbnetpp prepare`"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any


def add_parser(commands: Any) -> ArgumentParser:
    parser = commands.add_parser('prepare', help="turn labelled images into MMOCR's format")
    add = parser.add_argument
    add('source', type=Path, help='a folder of images and labels, or one label file')
    add('--out', type=Path, required=True, help='the folder to write, such as data/NAME')
    add(
        '--split', choices=('train', 'val', 'test'), help='the split to take, or to call the source'
    )
    add('--val', type=float, metavar='SHARE', help='hold out this share of the training images')
    add_label_options(add)
    add('--classes', nargs='*', metavar='NAME', help="keep the labels' classes, in this order")
    add(
        '--model',
        choices=('mobile', 'r18', 'r50'),
        default='mobile',
        help='fine-tune the bundled model (the default), or train a ResNet, which needs a GPU',
    )
    add('--keep-unlabelled', action='store_true', help='take images without labels to have no text')
    add('--overwrite', action='store_true', help='replace splits that came from another source')
    return parser


def add_label_options(add: Callable[..., Any]) -> None:
    """How labels are read, here and in `eval`."""
    add(
        '--format',
        type=str.lower,
        help='such as icdar, paddle, labelme, coco, yolo, voc or cvat; by default it is recognised',
    )
    add('--images', type=Path, metavar='DIR', help='where the images are, if not with the labels')
    add(
        '--frame',
        choices=('stored', 'view'),
        help='whether EXIF-rotated photos are labelled as stored, or as displayed',
    )


def run(args: Namespace) -> None:
    from ..preparation.pipeline import prepare

    print(prepare(**vars(args)))
