"""Draw F on the validation images over the pixels that a run has trained on.

python benchmarks/learning_curve.py WORK_DIR PICTURE
"""

import argparse
import json
from pathlib import Path

from matplotlib.figure import Figure
from mmengine import Config

CURVES = {'icdar/hmean': 'IoU 0.5', 'icdar/hmean_75': 'IoU 0.75'}


def gigapixels_per_epoch(config: Config) -> float:
    dataset = config.train_dataloader.dataset
    images = json.loads(Path(dataset.data_root, dataset.ann_file).read_bytes())['data_list']
    return len(images) * dataset.crop.size**2 / 1e9


def validations(work_dir: Path) -> dict[int, dict[str, float]]:
    """By epoch. A run that was resumed has several logs."""
    logs = sorted(work_dir.glob('*/vis_data/scalars.json'))
    records = (json.loads(line) for log in logs for line in log.read_text().splitlines())
    return {record['step']: record for record in records if CURVES.keys() <= record.keys()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('work_dir', type=Path)
    parser.add_argument('picture', type=Path)
    args = parser.parse_args()
    scores = validations(args.work_dir)
    per_epoch = gigapixels_per_epoch(Config.fromfile(next(args.work_dir.glob('*.py'))))
    figure = Figure((6, 3), layout='constrained')
    axes = figure.subplots()
    for key, label in CURVES.items():
        points = [(epoch * per_epoch, 100 * scores[epoch][key]) for epoch in sorted(scores)]
        axes.plot(*zip(*points, strict=True), marker='o', label=label)
    axes.set(xlabel='Gigapixels of training crops', ylabel='F on validation images', xlim=0)
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(args.picture, dpi=120)


if __name__ == '__main__':
    main()
