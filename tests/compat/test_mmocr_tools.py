"""MMOCR's own tools, run on our configs."""

import runpy
import sys
from pathlib import Path

import mmocr
import pytest
from helpers import write_config

TOOLS = Path(mmocr.__file__).parent / '.mim' / 'tools'


@pytest.fixture
def tool(config, tmp_path, monkeypatch, capsys):
    def run_tool(name, *arguments):
        (script,) = TOOLS.rglob(f'{name}.py')
        path = write_config(config, tmp_path / 'config.py')
        monkeypatch.setattr(sys, 'argv', [str(each) for each in (script, path, *arguments)])
        runpy.run_path(str(script), run_name='__main__')
        return capsys.readouterr().out

    return run_tool


@pytest.mark.parametrize(
    'options', ['', '--mode original --task textdet', '--mode pipeline', '--phase test']
)
def test_browse_dataset(options, tool, tmp_path):
    output = ['--output-dir', tmp_path / 'out', '--not-show', '--show-number', 2]
    tool('browse_dataset', *options.split(), *output)
    assert len([*(tmp_path / 'out').iterdir()]) == 2


def test_vis_scheduler(tool, tmp_path):
    tool('vis_scheduler', '--dataset-size', 20, '--not-show', '--save-path', tmp_path / 'lr.png')
    assert (tmp_path / 'lr.png').exists()


@pytest.mark.filterwarnings('ignore')
def test_get_flops(tool):
    assert 'neck' in tool('get_flops', '--shape', 64)
