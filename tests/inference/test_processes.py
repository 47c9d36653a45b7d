"""A detector in other processes."""

import pickle

import numpy as np
import pytest
from helpers import run
from PIL import Image

from dbnetpp_plugin import TextDetector, bundled

FORKING = """
import multiprocessing, sys, torch
from dbnetpp_plugin import TextDetector
torch.set_num_threads(2)
detectors = [TextDetector(model, short_side=400) for model in (None, sys.argv[2])]
def count(index):
    return len(detectors[index](sys.argv[1]))
print(count(0), count(1), end=' ')
with multiprocessing.get_context('fork').Pool(1) as pool:
    print(*pool.map_async(count, [0, 1]).get(120))
"""


def test_a_detector_and_its_results_can_be_pickled(page):
    detector = TextDetector(short_side=400, unit='line', channel_order='bgr')
    content = pickle.dumps(detector)
    assert len(content) < 2000
    found = pickle.loads(pickle.dumps(pickle.loads(content)(page[0])))
    assert found.to_dict() == detector(page[0]).to_dict()
    assert np.array_equal(found.pixels(), page[0])


@pytest.mark.slow
def test_a_detector_that_has_run_works_after_a_fork(page, tmp_path):
    Image.fromarray(page[0]).save(tmp_path / 'a.png')
    assert '8 8 8 8' in run('python', '-c', FORKING, tmp_path / 'a.png', bundled.WEIGHTS)
