import json
from pathlib import Path

import pytest
from helpers import run, write_config

pytestmark = pytest.mark.slow


def test_a_cuda_step_keeps_its_precision_and_layout_and_never_waits(config, tmp_path):
    pytest.importorskip('triton')
    del config.optim_wrapper.dtype
    script = Path(__file__).with_name('fake_gpu_step.py')
    lines = run('python', script, write_config(config, tmp_path / 'config.py')).splitlines()
    assert json.loads(next(line for line in lines if line.startswith('{'))) == dict(
        features=['torch.bfloat16'],
        channels_last=[True] * 5,
        losses=['torch.float32'],
        not_updated=0,
    )
