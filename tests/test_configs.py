import shutil
import zipfile
from pathlib import Path

import pytest
import torch
from helpers import REPOSITORY, run, runner_for
from mmengine import Config
from mmocr.registry import MODELS

from dbnetpp_plugin import cli, shipped_configs
from dbnetpp_plugin.deployment.checkpoint import load_checkpoint

pytestmark = pytest.mark.slow

CONFIGS = shipped_configs.by_name()
FINE_TUNING = REPOSITORY / 'configs' / '_base_' / 'finetune.py'


@pytest.mark.parametrize('name', CONFIGS)
def test_every_config_builds_and_takes_a_step(name, data_root, tmp_path):
    config = Config.fromfile(CONFIGS[name])
    config.model.backbone.init_cfg = config.load_from = None
    is_mixed = 'datasets' in config.train_dataloader.dataset
    for loader in filter(
        None, map(config.get, ('train_dataloader', 'val_dataloader', 'test_dataloader'))
    ):
        for dataset in loader.dataset.get('datasets', [loader.dataset]):
            assert dataset.data_root.removeprefix('data/') in name or is_mixed
            dataset.update(data_root=str(data_root), ann_file='textdet_train.json', indices=2)
            if 'crop' in dataset:
                dataset.crop.size = 64
        loader.num_workers = 0
    config.default_hooks.checkpoint.update(interval=-1, save_last=False)
    runner = runner_for(config, work_dir=str(tmp_path), train_cfg=dict(max_iters=1, val_begin=2))
    runner.train()
    assert runner.iter == 1
    assert all(torch.isfinite(parameter).all() for parameter in runner.model.parameters())


def weight_shapes(config):
    with torch.device('meta'):
        weights = MODELS.build(config.model).state_dict()
    return {name: weight.shape for name, weight in weights.items()}


@pytest.mark.parametrize('path', [*CONFIGS.values(), FINE_TUNING], ids=lambda path: path.stem)
def test_the_weights_that_a_config_starts_from_fit_it(path, monkeypatch):
    monkeypatch.chdir(REPOSITORY)
    config = Config.fromfile(path)
    if config.load_from is None:
        assert config.model.backbone.init_cfg.type == 'Pretrained'
        return
    start = Path(config.load_from)
    if start.parts[0] == 'work_dirs':
        earlier = Config.fromfile(CONFIGS[start.parent.name])
        assert start.name == f'epoch_{earlier.train_cfg.max_epochs}.pth'
    else:
        earlier = Config.fromstring(load_checkpoint(config.load_from).meta['cfg'], '.py')
    assert weight_shapes(config) == weight_shapes(earlier)


def test_the_command_lists_them(capsys):
    cli.main(['config'])
    listed = capsys.readouterr().out.split()
    for data in ('ctw1500', 'totaltext', 'icdar2015', 'td500', 'mlt2019', 'synthtext'):
        assert {f'dbnetpp_r18_dcnv2_{data}', f'dbnetpp_r50_dcnv2_{data}'} <= {*listed}


def test_the_command_writes_one_that_stands_alone_and_overwrites_nothing(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    name = 'dbnetpp_r50_dcnv2_icdar2015'
    cli.main(['config', name])
    cli.main(['config', name, '--out', 'my configs/a.py'])
    assert "mim train mmocr 'my configs/a.py'" in capsys.readouterr().out
    assert Config.fromfile(f'{name}.py').to_dict() == Config.fromfile(CONFIGS[name]).to_dict()
    for arguments, message in [
        ([name], 'exists'),
        (['r50_icdar2015'], f'the nearest is {name}'),
        ([name, '--out', 'a.txt'], 'must end in .py'),
    ]:
        with pytest.raises(SystemExit, match='1'):
            cli.main(['config', *arguments])
        assert message in capsys.readouterr().err


def test_the_wheel_holds_every_module_config_and_model(tmp_path):
    expected = set()
    for folder, installed in [('dbnetpp_plugin', ''), ('configs', 'dbnetpp_plugin/')]:
        shutil.copytree(REPOSITORY / folder, tmp_path / folder)
        expected |= {
            f'{installed}{p.relative_to(tmp_path)}' for p in (tmp_path / folder).rglob('*.py')
        }
    expected |= {
        f'dbnetpp_plugin/bundled/model.{kind}' for kind in ('onnx', 'int8.onnx', 'safetensors')
    }
    expected |= {'dbnetpp_plugin/py.typed'}
    for name in ('pyproject.toml', 'README.md', 'LICENSE'):
        shutil.copy(REPOSITORY / name, tmp_path)
    run('python', '-m', 'build', '--wheel', '--no-isolation', tmp_path)
    assert expected <= {*zipfile.ZipFile(*tmp_path.glob('dist/*.whl')).namelist()}
