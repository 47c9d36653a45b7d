"""`dbnetpp export`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from ..extras import needing


def add_parser(commands: Any) -> ArgumentParser:
    parser = commands.add_parser('export', help='write a checkpoint as ONNX or safetensors')
    add = parser.add_argument
    add('checkpoint', help='a file, or dbnetpp://bundled')
    add('destination', type=Path, help='a name that ends in .onnx or .safetensors')
    add('--config', type=Path, help='use this config, not the one that the checkpoint stores')
    add('--int8', type=Path, nargs='+', metavar='IMAGE', help='quantise, by these typical images')
    add('--half', action='store_true', help='store .safetensors weights in fp16, at half the size')
    return parser


def run(args: Namespace) -> None:
    with needing('stack', 'Exporting'):
        import torch  # noqa: F401

        from ..deployment.export import export

    print(export(args.checkpoint, args.destination, args.config, args.int8 or (), args.half))
