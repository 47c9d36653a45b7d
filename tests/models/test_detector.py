import pytest
import safetensors.torch
import torch
import torchvision
from helpers import box, build, relative_error, sample_with
from mmcv.ops import ModulatedDeformConv2dPack
from mmengine.hub import get_config
from mmocr.registry import MODELS


class ReferenceDCNv2(ModulatedDeformConv2dPack):
    def forward(self, x):
        offset, mask = self.conv_offset(x).split([18, 9], dim=1)
        return torchvision.ops.deform_conv2d(
            x, offset, self.weight, self.bias, self.stride, self.padding, mask=mask.sigmoid()
        )


@pytest.mark.parametrize(
    'name', ['dbnetpp/_base_dbnetpp_resnet50-dcnv2_fpnc.py', 'dbnet/_base_dbnet_resnet18_fpnc.py']
)
def test_checkpoints_go_both_ways_and_give_the_same_maps(name):
    models = []
    for kinds in [
        ('DBNet', 'mmdet.ResNet', 'FPNC', 'DBHead', ReferenceDCNv2),
        ('DBPlusNet', 'DeformableResNet', 'ASFNeck', 'DBPlusHead', 'FastDCNv2'),
    ]:
        model = get_config(f'mmocr::textdet/{name}').model
        parts = (model, model.backbone, model.neck, model.det_head, model.backbone.get('dcn', {}))
        for part, kind in zip(parts, kinds, strict=True):
            part['type'] = kind
        models.append(MODELS.build(model).eval())
    image = torch.randn(1, 3, 64, 96)
    for source, target in (models, models[::-1]):
        for key, parameter in source.named_parameters():
            if 'conv_offset' in key:
                torch.nn.init.normal_(parameter, std=0.01 if parameter.ndim > 1 else 1)
        target.load_state_dict(source.state_dict())
        with torch.no_grad():
            expected, actual = (m.det_head(m.extract_feat(image), None, 'both') for m in models)
        assert max(map(relative_error, actual, expected, strict=True)) < 1e-4


@pytest.mark.parametrize(
    ('backbone', 'widths'),
    [
        (
            dict(type='mmdet.MobileNetV2', widen_factor=0.25, out_indices=(1, 2, 4, 6)),
            [8, 8, 24, 80],
        ),
        (
            dict(type='DeformableResNet', depth=18, base_channels=8, out_indices=(1, 2, 3)),
            [16, 32, 64],
        ),
    ],
    ids=['mobile', 'finest level at stride 8'],
)
def test_other_backbones_train_and_predict(config, backbone, widths):
    config.model.backbone = backbone
    config.model.neck.in_channels = widths
    config.model.det_head.in_channels = 8 * len(widths)
    model = MODELS.build(config.model)
    images = [torch.randint(256, (3, 70, 90), dtype=torch.uint8)] * 2
    batch = dict(inputs=images, data_samples=[sample_with([box(5, 5, 60, 30)], (70, 90))] * 2)
    sum(model(**model.data_preprocessor(batch, True), mode='loss').values()).backward()
    assert all(parameter.grad is not None for parameter in model.neck.parameters())
    torch.nn.init.constant_(model.det_head.binarize[6].bias, 9)
    (found,) = model.eval().test_step(batch)[0].pred_instances.polygons
    assert found.reshape(-1, 2).max(axis=0).tolist() == [90, 70]


@pytest.mark.slow
def test_network_and_loss_trace_as_one_graph(config):
    model, images = MODELS.build(config.model), torch.randn(2, 3, 64, 64)
    samples = [sample_with([box(5, 5, 50, 30)], (64, 64))] * 2
    expected = model.loss(images, samples)
    traced = torch.compile(model.tensor_loss, fullgraph=True, backend='eager')
    model.compiled_losses[images.shape] = traced
    torch.testing.assert_close(model.loss(images, samples), expected)


@pytest.mark.parametrize('sizes', [[(40, 50)] * 2, [(40, 50), (70, 20)]])
@pytest.mark.parametrize('bgr_to_rgb', [False, True])
def test_preprocessor_equals_mmocrs(sizes, bgr_to_rgb):
    images = [torch.randint(256, (3, *size), dtype=torch.uint8) for size in sizes]
    options = dict(mean=[1, 2, 3], std=[4, 5, 6], bgr_to_rgb=bgr_to_rgb, pad_size_divisor=32)
    ours, theirs = (
        build(kind, **options)(
            dict(inputs=images, data_samples=[sample_with([], s) for s in sizes])
        )
        for kind in ('DBPlusDataPreprocessor', 'TextDetDataPreprocessor')
    )
    torch.testing.assert_close(ours['inputs'], theirs['inputs'])
    assert ours['data_samples'][0].metainfo == theirs['data_samples'][0].metainfo


def test_resnet18_is_deformable_and_takes_imagenet_weights_from_a_file(tmp_path):
    weights = torchvision.models.resnet18().state_dict()
    safetensors.torch.save_file(weights, tmp_path / 'r18.safetensors')
    pretrained = dict(type='Pretrained', checkpoint=str(tmp_path / 'r18.safetensors'))
    backbone = build('DeformableResNet', depth=18, dcn=dict(type='FastDCNv2'), init_cfg=pretrained)
    backbone.init_weights()
    offsets = [value for key, value in backbone.state_dict().items() if 'offset.weight' in key]
    assert len(offsets) == 6 and not any(offset.any() for offset in offsets)
    assert torch.equal(backbone.layer3[1].conv2.weight, weights['layer3.1.conv2.weight'])
    with pytest.raises(ValueError, match=r'does not fit ResNet-34.*layer1\.2\.conv1\.weight'):
        build('DeformableResNet', depth=34, init_cfg=pretrained).init_weights()


@torch.no_grad()
def test_multi_scale_testing_averages_the_maps(config):
    model = build('MultiScaleTest', module=config.model, scales=(1, 2)).eval()
    model.load_state_dict(model.module.state_dict())
    model.module.fast_network = lambda images: [images[:, :1] * 0 + (images.shape[2] == 64)]
    sample = sample_with([], (64, 64))
    (sample,) = model.test_step(dict(inputs=[torch.zeros(3, 64, 64)], data_samples=[sample]))
    assert sample.pred_instances.scores.tolist() == [0.5]
