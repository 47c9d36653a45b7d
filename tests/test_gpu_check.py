import pytest
import torch
from helpers import REPOSITORY, run

pytestmark = pytest.mark.slow
SCRIPT = REPOSITORY / 'benchmarks' / 'gpu_check.py'


def test_the_rehearsal_prints_every_table():
    output = run('python', SCRIPT, '--rehearse')
    for row in ('DCNv2 and its gradients', 'Fused SGD', '| MMOCR |', '| Ours |', '| Ours, fp32 |'):
        assert row in output
    assert 'Everything passed' in output


@pytest.mark.skipif(torch.cuda.is_available(), reason='this machine has a GPU')
def test_without_a_gpu_it_says_so():
    assert 'finds no GPU' in run('python', SCRIPT, succeeds=False)
