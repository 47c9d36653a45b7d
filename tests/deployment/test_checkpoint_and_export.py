import shutil

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from helpers import REPOSITORY, runner_for, same_outlines, train, write_config
from mmengine import Config
from mmengine.hub import get_config
from mmocr.apis import TextDetInferencer
from mmocr.registry import MODELS
from PIL import Image
from torch import nn

from dbnetpp_plugin import TextDetector, bundled, cli
from dbnetpp_plugin.deployment import export, int8_rewrites, quantization
from dbnetpp_plugin.deployment.checkpoint import load_checkpoint
from dbnetpp_plugin.deployment.torch_network import TorchNetwork
from dbnetpp_plugin.inference.onnx_network import OnnxNetwork
from dbnetpp_plugin.models import fast_inference

pytestmark = pytest.mark.slow

MMOCR = {
    'dbnet': 'dbnet/dbnet_resnet18_fpnc_1200e_icdar2015.py',
    'dbnetpp': 'dbnetpp/dbnetpp_resnet50-dcnv2_fpnc_1200e_icdar2015.py',
    'oclip': 'dbnetpp/dbnetpp_resnet50-oclip_fpnc_1200e_icdar2015.py',
}
PIXELS = np.random.default_rng(0).integers(0, 256, (70, 110, 3), np.uint8)


def saved(config, path, text=None):
    """A model whose offsets and statistics are not trivial, and its checkpoint."""
    config.model.backbone.init_cfg = None
    model = MODELS.build(config.model)
    for name, parameter in model.named_parameters():
        if 'conv_offset' in name or 'binarize.6' in name:
            nn.init.normal_(parameter, std=0.3 if parameter.ndim == 1 else 0.03)
    with torch.no_grad():
        for _ in range(8):
            model.train()(torch.randn(2, 3, 64, 64))
    torch.save(dict(state_dict=model.state_dict(), meta=dict(cfg=text or config.pretty_text)), path)
    return model.eval()


@torch.no_grad()
def plain_map(model):
    bgr = torch.from_numpy(PIXELS[..., ::-1].copy()).permute(2, 0, 1)
    maps = model(model.data_preprocessor(dict(inputs=[bgr]))['inputs'])
    return maps.reshape(-1, *maps.shape[-2:])[:, :70, :110].numpy()


@pytest.mark.filterwarnings('error:The fused')
@pytest.mark.parametrize('name', MMOCR)
def test_mmocr_checkpoints_give_mmocrs_maps(name, tmp_path):
    config = get_config(f'mmocr::textdet/{MMOCR[name]}')
    model = saved(config, tmp_path / 'theirs.pth')
    network = TorchNetwork(tmp_path / 'theirs.pth', 'cpu', 'float32')
    np.testing.assert_allclose(network(PIXELS)[0], plain_map(model), atol=1e-4)
    assert network.info.decoder.quads and network.info.decoder.unclip_ratio == 1.5
    assert network.info.scaling.short_side == (736 if name == 'dbnet' else 1024)


@pytest.mark.parametrize(
    'changes',
    [
        {},
        {'backbone.dcn.deform_groups': 2, 'neck.asf_cfg.attention_type': 'ScaleSpatial'},
        {'det_head.num_classes': 2, 'det_head.nesting_levels': 2, 'neck.asf_cfg': None},
        {'data_preprocessor.bgr_to_rgb': False, 'backbone.out_indices': (1, 2, 3)}
        | {'neck.in_channels': [16, 32, 64], 'det_head.in_channels': 24},
    ],
)
def test_onnx_gives_pytorchs_maps_at_any_size_with_standard_operators(changes, config, tmp_path):
    config.merge_from_dict({f'model.{key}': value for key, value in changes.items()})
    model = saved(config, tmp_path / 'a.pth')
    cli.main(['export', str(tmp_path / 'a.pth'), str(tmp_path / 'a.onnx')])
    graph = onnx.load(tmp_path / 'a.onnx')
    onnx.checker.check_model(graph)
    assert {node.domain for node in graph.graph.node} == {''}
    images = np.float32([PIXELS, PIXELS[::-1]]).transpose(0, 3, 1, 2)
    (maps,) = onnxruntime.InferenceSession(tmp_path / 'a.onnx').run(
        ['probability'], dict(image=images)
    )
    expected = TorchNetwork(tmp_path / 'a.pth', 'cpu', 'float32')(PIXELS)[0]
    np.testing.assert_allclose(maps[0], expected, atol=1e-4)
    if 'backbone.out_indices' not in changes:
        np.testing.assert_allclose(maps[0], plain_map(model), atol=1e-4)
    assert TextDetector(tmp_path / 'a.onnx').info == TextDetector(tmp_path / 'a.pth').info


def test_an_export_that_fails_its_check_leaves_the_old_file(config, tmp_path, monkeypatch):
    saved(config, tmp_path / 'a.pth')
    (tmp_path / 'a.onnx').write_text('earlier')
    monkeypatch.setattr(export, 'plain_network', lambda _: lambda images: [images[:, :1]])
    with pytest.raises(ValueError, match='Nothing was written'):
        export.export(str(tmp_path / 'a.pth'), tmp_path / 'a.onnx')
    assert [path.read_text() for path in tmp_path.glob('*.onnx')] == ['earlier']


def test_int8_keeps_the_words(page, tmp_path):
    Image.fromarray(page[0]).save(tmp_path / 'page.png')
    cli.main(
        ['export', bundled.NAME, str(tmp_path / 'a.onnx'), '--int8', str(tmp_path / 'page.png')]
    )
    assert (tmp_path / 'a.onnx').stat().st_size < 0.95 * bundled.ONNX.stat().st_size
    assert same_outlines(TextDetector(tmp_path / 'a.onnx')(page[0]).polygons, page[1])


def test_rewriting_the_int8_graph_keeps_its_outputs(page, tmp_path, monkeypatch):
    Image.fromarray(page[0]).save(tmp_path / 'page.png')
    path = shutil.copyfile(bundled.ONNX, tmp_path / 'a.onnx')
    monkeypatch.setattr(int8_rewrites, '_gather_enlargements', lambda graph: None)
    quantization.quantize(path, [tmp_path / 'page.png'])
    monkeypatch.undo()
    pixels, model = page[0][:333, :421], onnx.load(path)
    expected = OnnxNetwork(path)(pixels)
    int8_rewrites.speed_up(model.graph)
    onnx.checker.check_model(model)
    assert 'Resize' not in {node.op_type for node in model.graph.node}
    onnx.save(model, path)
    assert all(map(np.array_equal, OnnxNetwork(path)(pixels), expected, strict=True))


def test_a_trained_checkpoint_is_all_that_is_needed(config, tmp_path):
    config.test_evaluator.score_thr = 0.6
    train(config, train_cfg__max_epochs=1)
    path = f'{config.work_dir}/epoch_1.pth'
    cli.main(['export', path, str(tmp_path / 'small.safetensors')])
    for model in (path, tmp_path / 'small.safetensors'):
        info = TextDetector(model).info
        assert (info.scaling.short_side, info.score_thr, info.decoder.quads) == (
            160,
            0.6,
            False,
        )
    result = TextDetInferencer(weights=path)(PIXELS, progress_bar=False)['predictions'][0]
    assert result.keys() == {'polygons', 'scores'}


@pytest.mark.parametrize('names_config', [False, True])
def test_an_export_names_none_of_the_users_folders(config, tmp_path, names_config):
    saved(config, tmp_path / 'a.pth')
    config.load_from = config.work_dir = config.test_dataloader.dataset.data_root = '/home/private'
    config.model.backbone.init_cfg = dict(type='Pretrained', checkpoint='/home/private/first.pth')
    checkpoint = torch.load(tmp_path / 'a.pth')
    checkpoint['meta']['cfg'] = config.pretty_text
    torch.save(checkpoint, tmp_path / 'a.pth')
    options = ['--config', write_config(config, tmp_path / 'c.py')] if names_config else []
    exported = tmp_path / 'a.safetensors'
    cli.main(['export', str(tmp_path / 'a.pth'), str(exported), *map(str, options)])
    assert b'private' not in exported.read_bytes()
    assert load_checkpoint(exported).info.layout.count == 1


def test_weights_without_a_config_get_one_by_export(config, tmp_path):
    torch.save(saved(config, tmp_path / 'a.pth').state_dict(), tmp_path / 'bare.pth')
    with pytest.raises(ValueError, match=r'bare\.pth cannot be used: it stores no config'):
        TextDetector(tmp_path / 'bare.pth')
    paths = [
        tmp_path / 'bare.pth',
        tmp_path / 'a.safetensors',
        write_config(config, tmp_path / 'c.py'),
    ]
    cli.main(['export', str(paths[0]), str(paths[1]), '--config', str(paths[2])])
    assert TextDetector(paths[1]).info.scaling.short_side == 160


@pytest.mark.filterwarnings('ignore:.*states no test size')
def test_a_stored_config_is_never_run(config, tmp_path):
    mark = tmp_path / 'ran'
    config.custom_imports = dict(imports=['no_such_module'])
    text = config.pretty_text.replace(
        'init_cfg=None', "init_cfg=dict(type='Pretrained', checkpoint='absent'), _scope_='absent'"
    )
    saved(config, tmp_path / 'a.pth', f'open({str(mark)!r}, "w")\n{text}')
    assert load_checkpoint(tmp_path / 'a.pth').info.scaling.short_side == 800
    for old, new, message in [
        ('depth=18', f'depth=open({str(mark)!r}, "w")', 'is not run'),
        ("type='FastDCNv2'", f"type='io.open', file={str(mark)!r}, mode='w'", 'not a known part'),
        ('lateral_channels=16', 'lateral_channels=8', 'size mismatch'),
    ]:
        saved(config, tmp_path / 'a.pth', text.replace(old, new))
        with pytest.raises(ValueError, match=rf'(?s)a\.pth cannot be used: .*{message}'):
            TextDetector(tmp_path / 'a.pth')
    assert not mark.exists()


def test_a_fast_path_that_disagrees_falls_back(config, tmp_path, monkeypatch):
    model = saved(config, tmp_path / 'a.pth')
    monkeypatch.setattr(fast_inference.FusedNetwork, 'forward', lambda _, images: [images[:, :1]])
    with pytest.warns(UserWarning, match='failed its check'):
        network = TorchNetwork(tmp_path / 'a.pth', 'cpu', 'bfloat16')
    np.testing.assert_allclose(network(PIXELS)[0], plain_map(model), atol=1e-5)


def test_graphs_that_cannot_be_recorded_fall_back():
    replayed = fast_inference.GraphedNetwork(lambda images: [-images])
    with pytest.warns(UserWarning, match='CUDA graph failed') as warned:
        results = [replayed(torch.tensor([float(value)]))[0].item() for value in range(5)]
    assert results == [0, -1, -2, -3, -4] and len(warned) == 1


def test_mim_test_takes_the_fast_path_and_scores_as_the_plain_one(data_root, tmp_path, monkeypatch):
    config = Config.fromfile(REPOSITORY / 'configs' / 'dbnetpp_mobile_mixed.py')
    config.update(load_from=bundled.NAME, work_dir=str(tmp_path))
    config.test_dataloader.num_workers = 0
    config.test_dataloader.dataset.update(data_root=str(data_root), ann_file='textdet_train.json')
    config.test_dataloader.dataset.resize.update(short_side=160, passes='one')
    plain = runner_for(config, default_hooks__fast_paths=dict(type='EmptyCacheHook')).test()
    calls, forward = [], fast_inference.FusedNetwork.forward
    monkeypatch.setattr(
        fast_inference.FusedNetwork, 'forward', lambda *args: calls.append(1) or forward(*args)
    )
    runner = runner_for(config, default_hooks__fast_paths__test_precision='float32')
    assert runner.test() == plain and plain['icdar/hmean'] > 0.3
    assert len(calls) == 2 + 8 and runner.model.fast_network is None


def test_half_precision_weights_are_half_the_size_and_find_the_same(page, tmp_path):
    cli.main(['export', bundled.NAME, str(tmp_path / 'a.safetensors'), '--half'])
    assert (tmp_path / 'a.safetensors').stat().st_size < 0.55 * bundled.WEIGHTS.stat().st_size
    assert same_outlines(TextDetector(tmp_path / 'a.safetensors')(page[0]).polygons, page[1])
    with pytest.raises(SystemExit):
        cli.main(['export', bundled.NAME, str(tmp_path / 'a.onnx'), '--half'])
