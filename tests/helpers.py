"""Inputs and runs that several test files need."""

import copy
import itertools
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import shapely
import torch
from mmengine import Config
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmengine.structures import InstanceData
from mmocr.registry import MODELS
from mmocr.structures import TextDetDataSample

from dbnetpp_plugin import cli
from dbnetpp_plugin.geometry.labels import KERNEL, LabelSettings
from dbnetpp_plugin.geometry.ribbon_decoding import Maps
from dbnetpp_plugin.geometry.ribbon_labels import Lines, draw_ribbon_labels
from dbnetpp_plugin.models.line_loss import geometry_targets, line_targets
from dbnetpp_plugin.synthesis.fonts import built_in_faces
from dbnetpp_plugin.synthesis.words import Sheet

REPOSITORY = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
ENV = {**os.environ, 'PATH': f'{BIN}{os.pathsep}{os.environ["PATH"]}'}
del ENV['TRITON_INTERPRET']
_RUNS = itertools.count()


def shared(relative):
    path = REPOSITORY.parent / 'shared' / 'data' / relative
    if not path.exists():
        pytest.skip(f'the real data in {path} is absent')
    return path


def build(kind, **options):
    return MODELS.build(dict(type=kind, **options))


def box(left, top, width, height):
    right, bottom = left + width, top + height
    return np.float32([left, top, right, top, right, bottom, left, bottom])


def shape_of(polygon):
    return shapely.Polygon(np.reshape(polygon, (-1, 2)))


def iou(one, other):
    one, other = shape_of(one), shape_of(other)
    return (one & other).area / (one | other).area


def printed(size, words, font_size=22):
    """Black (text, x, baseline) on white, and the words' boxes."""
    sheet = Sheet(*size)
    face = next(face for face in built_in_faces() if face.path.name == 'DejaVuSans.ttf')
    for text, x, baseline, *own_size in words:
        sheet.write(text, face.at(*own_size or [font_size]), x, baseline)
    return np.dstack([255 - np.asarray(sheet.image)] * 3), [word.outline for word in sheet.words]


def same_outlines(found, expected, least_iou=0.5):
    return len(found) == len(expected) and all(
        iou(one, other) > least_iou for one, other in zip(found, expected, strict=True)
    )


def perfect_maps(size, words, lines):
    """What a faultless model with a line branch would predict."""
    settings = LabelSettings(min_sidelength=3, lines=True)
    known = Lines.of(lines, [False] * len(lines))
    labels = draw_ribbon_labels(size, words, [False] * len(words), known, True, settings)
    labels = torch.from_numpy(labels)[:, None]
    kernels = torch.cat([labels[KERNEL].float(), line_targets(labels)[0]])
    geometry, weights = geometry_targets(labels)
    geometry[:, 4:] *= weights[:, 2:] > 0
    return Maps(kernels.numpy(), geometry[0].numpy())


def sample_with(polygons, size=(100, 100), ignored=None):
    instances = InstanceData(
        polygons=[np.array(polygon, np.float32) for polygon in polygons],
        ignored=torch.tensor(ignored or [False] * len(polygons), dtype=torch.bool),
    )
    return TextDetDataSample(
        gt_instances=instances, metainfo=dict(img_shape=size, scale_factor=(1, 1))
    )


def relative_error(ours, reference):
    return ((ours - reference).abs().max() / reference.abs().max()).item()


def tiny_config(data_root, work_dir):
    """The CTW1500 config, shrunk to a few milliseconds a step."""
    config = Config.fromfile(REPOSITORY / 'configs' / 'dbnetpp_r18_dcnv2_ctw1500.py')
    config.merge_from_dict(
        {
            'work_dir': str(work_dir),
            'randomness.seed': 0,
            'model.backbone.init_cfg': None,
            'model.backbone.base_channels': 8,
            'model.neck.in_channels': [8, 16, 32, 64],
            'model.neck.lateral_channels': 16,
            'model.neck.out_channels': 8,
            'model.det_head.in_channels': 32,
            'optim_wrapper.dtype': 'float32',
            'param_scheduler.0.end': 2,
            'train_cfg.max_epochs': 2,
            'train_dataloader.batch_size': 2,
            'train_dataloader.dataset.crop.size': 64,
            'default_hooks.checkpoint.interval': 1,
            'default_hooks.logger.interval': 1,
        }
    )
    for loader in ('train_dataloader', 'val_dataloader', 'test_dataloader'):
        config[loader].num_workers = 0
        config[loader].dataset.data_root = str(data_root)
    for loader in ('val_dataloader', 'test_dataloader'):
        config[loader].dataset.pipeline[1].scale = (160, 160)
    return config


def runner_for(config, **overrides):
    """Overrides are as for --cfg-options, with `__` for the dot."""
    config = copy.deepcopy(config)
    config.merge_from_dict({key.replace('__', '.'): value for key, value in overrides.items()})
    # MMEngine keeps one logger and one message hub a name, and its names change once a second.
    config.experiment_name = config.get('experiment_name') or f'run{next(_RUNS)}'
    return Runner.from_cfg(config)


def train(config, **overrides):
    runner = runner_for(config, **overrides)
    runner.train()
    return runner


class StopAt(Hook):
    def __init__(self, step):
        self.step = step

    def before_train_iter(self, runner, *_, **__):
        if runner.iter == self.step:
            raise KeyboardInterrupt


def interrupted(config, step, **overrides):
    runner = runner_for(config, **overrides)
    runner.register_hook(StopAt(step))
    with pytest.raises(KeyboardInterrupt):
        runner.train()
    return runner


def losses_of(runner):
    return runner.message_hub.get_scalar('train/loss').data[0].tolist()


def log_of(runner):
    return Path(runner.logger.log_file).read_text()


def write_config(config, path):
    path.write_text(config.pretty_text, encoding='utf-8')
    return path


def write_labels(root, images, split='train'):
    root.mkdir(parents=True, exist_ok=True)
    (root / f'textdet_{split}.json').write_text(json.dumps(dict(metainfo={}, data_list=images)))
    return root


def read_labels(root, split='train'):
    """The images of a split, with paths that hold anywhere."""
    images = json.loads((root / f'textdet_{split}.json').read_text(encoding='utf-8'))['data_list']
    return [{**image, 'img_path': str(root / image['img_path'])} for image in images]


def run(*command, cwd=None, succeeds=True):
    """The output of a program of this environment."""
    done = subprocess.run(
        [str(part) for part in command], cwd=cwd, env=ENV, capture_output=True, text=True
    )
    output = done.stdout + done.stderr
    assert (done.returncode == 0) == succeeds, output[-4000:]
    return output


def detect(capsys, *arguments, with_errors=False):
    """The records that `dbnetpp detect` prints."""
    cli.main(['detect', '--short-side', '400', *map(str, arguments)])
    out, errors = capsys.readouterr()
    records = [json.loads(line) for line in out.splitlines()]
    return (records, errors) if with_errors else records
