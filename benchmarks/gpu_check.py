"""Check every GPU path, then time training and detection beside MMOCR. It needs no network.

make gpu-check
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch
from torch.utils.cpp_extension import CUDA_HOME

FOLDER = Path(__file__).parent
MODEL = FOLDER.parent / 'model_zoo' / 'dbnetpp_r18_dcnv2_totaltext.safetensors'
# An epoch must outlast the timing, as MMOCR's workers pause between two epochs.
EPOCH_IMAGES = 9600


def run(*arguments: object) -> bool:
    return subprocess.run([sys.executable, *map(str, arguments)]).returncode == 0


def generate(folder: Path, size: int, count: int) -> None:
    command = [sys.executable, '-m', 'dbnetpp_plugin', 'synthesize', folder]
    options = [f'--size={size}', f'--train={count}', f'--test={count}']
    subprocess.run([*command, *options], check=True, stdout=subprocess.DEVNULL)
    file = folder / 'textdet_train.json'
    labels = json.loads(file.read_text(encoding='utf-8'))
    labels['data_list'] *= EPOCH_IMAGES // count
    file.write_text(json.dumps(labels), encoding='utf-8')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--rehearse', action='store_true', help='tiny inputs, also without a GPU')
    parser.add_argument('--model', type=Path, default=MODEL, help='the weights that detect')
    args = parser.parse_args()
    has_gpu = torch.cuda.is_available()
    if not (has_gpu or args.rehearse):
        parser.error(f'PyTorch {torch.__version__} finds no GPU that it can use')
    operator = 'mmcv' if has_gpu and CUDA_HOME else 'torchvision'
    device = torch.cuda.get_device_name() if has_gpu else 'No GPU'
    print(f"{device}, PyTorch {torch.__version__}. MMOCR runs {operator}'s DCNv2.", flush=True)
    size, count, training, detecting = 800, 96, [], []
    if args.rehearse:
        size, count, detecting = 160, 2, ['--short-side=160']
        training = ['--size=64', '--batch-size=2', '--workers=1', '--seconds=0']
    start, dcn = time.monotonic(), f'--dcn={operator}'
    with tempfile.TemporaryDirectory() as folder:
        generate(Path(folder), size, count)
        labels = Path(folder, 'textdet_test.json')
        passed = [
            run(FOLDER / 'gpu_paths.py'),
            run(FOLDER / 'training.py', folder, dcn, *training),
            run(FOLDER / 'inference.py', labels, dcn, '--model', args.model, *detecting),
        ]
    verdict = 'Everything passed' if all(passed) else 'Something above FAILED'
    print(f'{verdict}, in {(time.monotonic() - start) / 60:.1f} minutes')
    raise SystemExit(not all(passed))


if __name__ == '__main__':
    main()
