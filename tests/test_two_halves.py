"""The light half stands alone, and the plugin leaves other models alone."""

import pkgutil
import sys

import pytest
from helpers import run, runner_for
from mmengine.hooks import CheckpointHook
from mmengine.hub import get_config
from PIL import Image

import dbnetpp_plugin

HEAVY = ('torch', 'mmengine', 'mmcv', 'mmocr', 'scipy', 'matplotlib', 'onnx', 'timm', 'pillow_heif')
WITHOUT_THEM = f"""
import sys
class Absent:
    def find_spec(self, name, *_):
        if name in {HEAVY}:
            raise ModuleNotFoundError(f'No module named {{name}}', name=name)
sys.meta_path.insert(0, Absent())
from dbnetpp_plugin.cli import main
main()
"""


def light(*arguments, **options):
    return run(sys.executable, '-c', WITHOUT_THEM, *arguments, **options)


@pytest.mark.slow
def test_detect_prepare_and_eval_need_no_pytorch(page, tmp_path):
    Image.fromarray(page[0]).save(tmp_path / 'a.png')
    light('detect', 'a.png', '--labelme', 'labels', cwd=tmp_path)
    light('prepare', 'labels', '--out', 'data', cwd=tmp_path)
    report = light('eval', 'data/textdet_train.json', cwd=tmp_path)
    (row,) = [line.split() for line in report.splitlines() if line.startswith('bundled')]
    assert row[2:] == ['1.0000'] * 4


@pytest.mark.parametrize(
    ('arguments', 'extra'),
    [
        (['detect', '.', '--model', 'dbnetpp://bundled'], 'stack'),
        (['export', 'dbnetpp://bundled', 'a.onnx'], 'stack'),
        (['config', 'dbnetpp_mobile_mixed'], 'stack'),
        (['synthesize', 'out'], 'synthesis'),
        (['detect', 'a.heic'], 'heic'),
    ],
)
@pytest.mark.slow
def test_what_needs_more_says_so_in_one_line(arguments, extra, tmp_path):
    (tmp_path / 'a.heic').write_bytes(b'\0\0\0\x18ftypheic')
    (line,) = light(*arguments, cwd=tmp_path, succeeds=False).splitlines()
    assert line.endswith(f"-m pip install 'dbnetpp_plugin[{extra}]'")


FIRST_IMPORTS = """
import importlib, os, sys, torch
for name in sys.argv[1:]:
    if not os.fork():
        importlib.import_module(name)
        from mmocr.registry import METRICS, MODELS
        os._exit(not (METRICS.get('TextDetMetric') and MODELS.get('ASFNeck')))
    print(name, os.wait()[1])
"""


@pytest.mark.slow
def test_a_module_of_each_package_that_needs_mmocr_can_be_the_first_import():
    names = ['engine.metric', 'models.deform_conv', 'datasets.dataset', 'compat.checkpoints']
    output = run(sys.executable, '-c', FIRST_IMPORTS, *(f'dbnetpp_plugin.{n}' for n in names))
    assert all(f'{name} 0\n' in output for name in names)


def test_every_module_imports():
    for module in pkgutil.walk_packages(dbnetpp_plugin.__path__, 'dbnetpp_plugin.'):
        # Importing `accelerate` would replace MMOCR's classes for the other tests.
        if '.configs' not in module.name and '.accelerate' not in module.name:
            assert __import__(module.name) is dbnetpp_plugin


def test_only_a_model_with_a_component_of_ours_gets_our_hooks(tmp_path):
    config = get_config('mmocr::textdet/dbnet/dbnet_resnet18_fpnc_1200e_icdar2015.py')
    config.work_dir = str(tmp_path)
    for neck, is_ours in (('FPNC', False), ('ASFNeck', True)):
        runner = runner_for(config, model__neck__type=neck)
        kinds = {type(hook) for hook in runner.hooks}
        assert any('dbnetpp' in kind.__module__ for kind in kinds) == is_ours
        assert (CheckpointHook not in kinds) == is_ours
        assert not [name for name in vars(runner) if callable(getattr(type(runner), name, None))]
