import pytest
import torch
from helpers import log_of, losses_of, runner_for, train
from mmengine.device import utils as mmengine_devices


@pytest.fixture
def nvidia_driver(tmp_path, monkeypatch):
    (tmp_path / 'nvidia-smi').touch(0o755)
    monkeypatch.setenv('PATH', str(tmp_path), prepend=':')
    monkeypatch.delenv('CUDA_VISIBLE_DEVICES', raising=False)
    monkeypatch.setattr(mmengine_devices, 'DEVICE', 'cpu')


def test_a_gpu_that_pytorch_does_not_find_is_reported(config, nvidia_driver):
    assert 'finds no GPU that it can use' in log_of(runner_for(config))


def test_a_hidden_gpu_is_not_reported(config, nvidia_driver, monkeypatch):
    monkeypatch.setenv('CUDA_VISIBLE_DEVICES', '')
    assert 'finds no GPU' not in log_of(runner_for(config))


def test_a_gpu_without_kernels_stops_the_run(config, monkeypatch):
    ones = torch.ones

    def without_kernels(*size, device=None, **options):
        if device == 'cuda':
            raise RuntimeError('CUDA error: no kernel image is available\nMore advice')
        return ones(*size, device=device, **options)

    monkeypatch.setattr(mmengine_devices, 'DEVICE', 'cuda')
    monkeypatch.setattr(torch, 'ones', without_kernels)
    with pytest.raises(RuntimeError, match=r'no kernel image is available\nChoose a build'):
        runner_for(config)


@pytest.mark.slow
def test_on_apples_gpu_training_moves_to_the_cpu(config, monkeypatch):
    monkeypatch.setattr(mmengine_devices, 'DEVICE', 'mps')
    runner = train(config, train_cfg__max_epochs=1)
    assert 'so it runs on the CPU' in log_of(runner) and losses_of(runner)
