import pytest
import safetensors.torch
import timm
import torch
from helpers import build

NAME = 'mobilenetv4_conv_small'


def test_it_loads_a_classifiers_weights_and_refuses_others(tmp_path):
    weights, path = timm.create_model(NAME).state_dict(), tmp_path / 'a.safetensors'
    safetensors.torch.save_file(weights, path)
    pretrained = dict(type='Pretrained', checkpoint=str(path))
    backbone = build('TimmBackbone', name=NAME, init_cfg=pretrained)
    backbone.init_weights()
    assert torch.equal(backbone.body.conv_stem.weight, weights['conv_stem.weight'])
    with torch.autocast('cpu', torch.bfloat16):
        levels = backbone(torch.randn(2, 3, 64, 64))
    assert [(x.shape[2], x.dtype) for x in levels] == [(n, torch.bfloat16) for n in (16, 8, 4, 2)]
    with pytest.raises(ValueError, match='does not fit mobilenetv2_100'):
        build('TimmBackbone', name='mobilenetv2_100', init_cfg=pretrained).init_weights()


def test_only_timms_own_architectures_are_built():
    with pytest.raises(ValueError, match='defines no architecture'):
        build('TimmBackbone', name='local-dir:elsewhere')
