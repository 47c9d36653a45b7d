"""ONNX Runtime's GPU build, played by its CPU build."""

import onnxruntime
import pytest

from dbnetpp_plugin import TextDetector
from dbnetpp_plugin.inference import onnx_network


@pytest.fixture
def gpu_sessions(monkeypatch):
    sessions, open_session = [], onnx_network._session

    def open_as_if_on_cuda(model, provider):
        session = open_session(model, 'CPUExecutionProvider')
        if provider[0] == 'CUDAExecutionProvider':
            session.get_providers = lambda: [provider[0]] * (provider[1]['device_id'] == 0)
            sessions.append(session)
        return session

    providers = ['CUDAExecutionProvider', 'CPUExecutionProvider']
    monkeypatch.setattr(onnxruntime, 'get_available_providers', lambda: providers)
    monkeypatch.setattr(onnxruntime, 'preload_dlls', lambda: None)
    monkeypatch.setattr(onnx_network, '_session', open_as_if_on_cuda)
    return sessions


def test_the_bundled_model_runs_on_cuda_without_pytorch(gpu_sessions, page):
    detector = TextDetector(device='cuda', short_side=400)
    assert [detector._network()._session] == gpu_sessions and len(detector(page[0])) == 8


def test_a_gpu_that_does_not_start_falls_back_to_the_cpu(gpu_sessions, page):
    with pytest.warns(UserWarning, match='CUDA failed its check'):
        detector = TextDetector(device='cuda:1', short_side=400)
    assert detector._network()._session not in gpu_sessions and len(detector(page[0])) == 8
