"""How well each decoder's outlines fit, on the same maps.

python benchmarks/outlines.py --labels data/ctw1500/textdet_train.json
python benchmarks/outlines.py --model CONFIG CHECKPOINT
"""

import argparse
from pathlib import Path

from mmengine import Config
from mmocr.registry import METRICS, MODELS
from predictions import Prediction, decode, perfect_map, predict
from timing import read_samples

from dbnetpp_plugin.deployment.checkpoint import load_checkpoint
from dbnetpp_plugin.geometry.labels import LabelSettings, is_too_small

MMOCR_RATIOS = (1.5, 2, 2.5, 3, 3.5)


def score(
    postprocessor: dict, predictions: list[Prediction], key: str, **settings: float
) -> list[float]:
    """The figure at IoU 0.5 and at 0.75."""
    samples = [sample.to_dict() for sample in decode(MODELS.build(postprocessor), predictions)]
    metrics = [
        METRICS.build(dict(type='TextDetMetric', match_iou_thr=iou, **settings))
        for iou in (0.5, 0.75)
    ]
    for metric in metrics:
        metric.process(None, samples)
    return [100 * metric.evaluate(len(samples))[f'icdar/{key}'] for metric in metrics]


def on_perfect_maps(labels: Path) -> None:
    samples = read_samples(labels, 1000, 800)
    # Labels leave such text out, so no decoder could find it.
    for instances in (sample.gt_instances for sample in samples):
        for index, polygon in enumerate(instances.polygons):
            instances.ignored[index] = is_too_small(
                polygon.reshape(-1, 2), LabelSettings.min_sidelength
            )
    print('| Labels | Decoder | Recovered at IoU 0.5, % | At IoU 0.75, % |\n|---|---|--:|--:|')
    for loss in ('DBModuleLoss', 'DBPlusLoss'):
        predictions = [(perfect_map(sample, loss).bool(), sample) for sample in samples]
        for decoder in ('DBPostprocessor', 'DBPlusPostprocessor'):
            recalls = score(dict(type=decoder), predictions, 'recall', score_thr=0)
            print('| `{}` | `{}` | {:.1f} | {:.1f} |'.format(loss, decoder, *recalls))


def on_real_maps(config_path: str, checkpoint: str) -> None:
    config, predictions = Config.fromfile(config_path), predict(config_path, checkpoint)
    score_thr = load_checkpoint(checkpoint, Path(config_path)).info.score_thr
    ours = config.model.det_head.postprocessor
    theirs = dict(type='DBPostprocessor', text_repr_type=ours.text_repr_type)
    decoders = {"MMOCR's defaults": theirs}
    # With the finer contours of MMOCR's DBNet++ config.
    decoders |= {
        f'MMOCR, ratio {r}': dict(theirs, unclip_ratio=r, epsilon_ratio=0.002) for r in MMOCR_RATIOS
    }
    print('| Decoder | F at IoU 0.5 | F at IoU 0.75 |\n|---|--:|--:|')
    for name, decoder in {**decoders, 'Ours': ours}.items():
        scores = score(decoder, predictions, 'hmean', score_thr=score_thr)
        print('| {} | {:.1f} | {:.1f} |'.format(name, *scores), flush=True)


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    maps = parser.add_mutually_exclusive_group(required=True)
    maps.add_argument('--labels', type=Path, help="perfect maps of these labels, in MMOCR's JSON")
    maps.add_argument('--model', nargs=2, metavar=('CONFIG', 'CHECKPOINT'))
    args = parser.parse_args()
    if args.labels:
        on_perfect_maps(args.labels)
    else:
        on_real_maps(*args.model)
