import os

# Before Triton is imported: its kernels then run on the CPU.
os.environ['TRITON_INTERPRET'] = '1'

import numpy as np
import pytest
import torch
from hypothesis import settings

import dbnetpp_plugin
from dbnetpp_plugin.synthesis.splits import write_split

settings.register_profile('seeded', derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile('seeded')


@pytest.fixture(autouse=True)
def seeded_in_mmocr_scope():
    from mmengine.registry import init_default_scope

    init_default_scope('mmocr')
    torch.manual_seed(0)
    np.random.seed(0)


@pytest.fixture(scope='session')
def data_root(tmp_path_factory):
    root = tmp_path_factory.mktemp('data') / "it's 数据"
    write_split(root, 'train', 8, 160)
    write_split(root, 'test', 3, 160)
    return root


@pytest.fixture(scope='session')
def page():
    """RGB pixels with eight words in two lines, and their boxes in reading order."""
    from helpers import printed

    lines = [('Alpha', 'beta', 'GAMMA', '2048'), ('delta', 'Epsilon', 'zeta', 'THETA')]
    words = [
        (t, 30 + 130 * i, 120 + 110 * row) for row, ts in enumerate(lines) for i, t in enumerate(ts)
    ]
    return printed((600, 400), words)


@pytest.fixture(scope='session')
def detector():
    return dbnetpp_plugin.TextDetector(short_side=400)


@pytest.fixture
def config(data_root, tmp_path):
    from helpers import tiny_config

    return tiny_config(data_root, tmp_path / 'work')
