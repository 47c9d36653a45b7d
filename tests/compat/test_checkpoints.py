import functools
import http.server
import threading

import numpy as np
import pytest
import safetensors.torch
import torch
from mmengine.logging import HistoryBuffer
from mmengine.runner.checkpoint import CheckpointLoader

from dbnetpp_plugin.compat.safe_load import load_safely

load = CheckpointLoader.load_checkpoint


class Call:
    def __init__(self, function, *args):
        self.reduced = (function, args)

    def __reduce__(self):
        return self.reduced


def test_what_mmengine_writes_is_read(tmp_path):
    content = dict(weights=torch.arange(3), log=HistoryBuffer([1, 3], [1, 1]), rate=np.float32(2))
    torch.save(content, tmp_path / 'a.pth')
    loaded = load_safely(tmp_path / 'a.pth', 'cpu')
    assert (loaded['weights'].tolist(), loaded['log'].mean(), loaded['rate']) == ([0, 1, 2], 2, 2)


def test_a_file_written_with_numpy_1_opens(tmp_path):
    path = tmp_path / 'a.pth'
    content = dict(log=HistoryBuffer([1, 3], [1, 1]), rate=np.float32(2))
    torch.save(content, path, _use_new_zipfile_serialization=False)
    assert b'numpy._core.' in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b'numpy._core.', b'numpy.core.'))
    loaded = load_safely(path)
    assert (loaded['log'].mean(), loaded['rate']) == (2, 2)


def test_the_format_of_mmocrs_published_models_opens_whole_or_not_at_all(tmp_path):
    path, matrix = tmp_path / 'a.pth', torch.rand(3, 4)
    weights = torch.nn.BatchNorm2d(2).state_dict()
    weights.update(matrix=matrix, shared=matrix.T[1:], half=matrix.bfloat16(), none=torch.ones(0))
    torch.save(dict(state_dict=weights), path, _use_new_zipfile_serialization=False)
    torch.testing.assert_close(load_safely(path)['state_dict'], weights, rtol=0, atol=0)
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(ValueError, match='cut short'):
        load_safely(path)


@pytest.mark.parametrize('route', ['a function', 'getattr'])
@pytest.mark.parametrize('zipped', [True, False])
def test_a_checkpoint_cannot_run_code(zipped, route, tmp_path):
    marker = tmp_path / 'ran'
    payload = {
        'a function': Call(exec, f'open({str(marker)!r}, "w")'),
        'getattr': Call(getattr, HistoryBuffer, '__init__'),
    }[route]
    torch.save(dict(meta=payload), tmp_path / 'a.pth', _use_new_zipfile_serialization=zipped)
    with pytest.raises(Exception, match='Unsupported'):
        load_safely(tmp_path / 'a.pth', 'cpu')
    assert not marker.exists()


def test_the_config_that_resuming_would_execute_is_dropped(tmp_path):
    torch.save(dict(meta=dict(config='raise SystemExit', epoch=1)), tmp_path / 'a.pth')
    assert load(str(tmp_path / 'a.pth'))['meta'] == dict(epoch=1)


@pytest.mark.parametrize('content', [None, b'', b'<html>'])
def test_a_missing_or_damaged_file_is_named(content, tmp_path):
    if content is not None:
        (tmp_path / 'a.pth').write_bytes(content)
    with pytest.raises((OSError, ValueError), match=r'a\.pth (does not exist|is damaged)'):
        load(str(tmp_path / 'a.pth'))


def test_downloads_go_through_the_safe_loader(tmp_path, monkeypatch):
    monkeypatch.setenv('TORCH_HOME', str(tmp_path / 'cache'))
    monkeypatch.setenv('no_proxy', '127.0.0.1')
    torch.save(dict(weight=torch.ones(1)), tmp_path / 'good.pth')
    torch.save(dict(weight=Call(print)), tmp_path / 'bad.pth')
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(('127.0.0.1', 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            assert load(f'http://127.0.0.1:{server.server_port}/good.pth')['weight'] == 1
            with pytest.raises(ValueError, match='could run code'):
                load(f'http://127.0.0.1:{server.server_port}/bad.pth')
        finally:
            server.shutdown()


def test_hugging_face_names(tmp_path, monkeypatch):
    safetensors.torch.save_file(dict(weight=torch.ones(1)), tmp_path / 'model.safetensors')
    hub = {'owner/model': tmp_path}
    monkeypatch.setattr('huggingface_hub.hf_hub_download', lambda name, file: hub[name] / file)
    assert load('hf://owner/model')['weight'] == 1
    with pytest.raises(OSError, match=r'(?s)Cannot fetch hf://owner/other.*local file'):
        load('hf://owner/other')
