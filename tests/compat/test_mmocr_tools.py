"""MMOCR's own tools, run on our configs."""

import sys

import pytest
from helpers import run, write_config

from dbnetpp_plugin import cli

pytestmark = pytest.mark.slow


@pytest.fixture
def tool(config, tmp_path, monkeypatch, capsys):
    def run_tool(name, *arguments):
        monkeypatch.setattr(sys, 'argv', [])
        path = write_config(config, tmp_path / 'config.py')
        cli.main(['tool', name, str(path), *map(str, arguments)])
        return capsys.readouterr().out

    return run_tool


@pytest.mark.parametrize(
    'options', ['', '--mode original --task textdet', '--mode pipeline', '--phase test']
)
def test_browse_dataset(options, tool, tmp_path):
    output = ['--output-dir', tmp_path / 'out', '--not-show', '--show-number', 2]
    tool('browse_dataset', *options.split(), *output)
    assert len([*(tmp_path / 'out').iterdir()]) == 2


def test_vis_scheduler_through_mim(config, tmp_path):
    options = ['--dataset-size', 20, '--not-show', '--save-path', tmp_path / 'lr.png']
    run('mim', 'run', 'mmocr', 'vis_scheduler', write_config(config, tmp_path / 'a.py'), *options)
    assert (tmp_path / 'lr.png').exists()


@pytest.mark.filterwarnings('ignore')
def test_get_flops(tool):
    assert 'neck' in tool('get_flops', '--shape', 64)
