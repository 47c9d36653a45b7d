import warnings

import pytest
import torch
import torchvision
from helpers import build, relative_error

from dbnetpp_plugin.ops import deform_conv, sampling
from dbnetpp_plugin.ops.deform_conv import deform_conv2d

CASES = {
    'plain': {},
    'stride and odd size': dict(stride=(2, 2), size=(7, 9)),
    'unequal geometry': dict(stride=(2, 1), padding=(0, 2), dilation=(1, 2), kernel=(3, 2)),
    'groups': dict(groups=2),
    'offset groups': dict(offset_groups=3),
    'both groups': dict(groups=2, offset_groups=3),
    'far out': dict(spread=1e4),
    'half outside': dict(spread=5),
    'one pixel': dict(size=(1, 1)),
    'several tiles of channels': dict(channels=132, size=(2, 3)),
}


@pytest.fixture
def triton_sampler():
    return pytest.importorskip('dbnetpp_plugin.ops.sampling_triton').sample_triton


@pytest.fixture(params=['portable', 'triton'])
def sampler(request):
    is_portable = request.param == 'portable'
    return sampling.sample_portable if is_portable else request.getfixturevalue('triton_sampler')


def make_case(
    size=(5, 6), channels=6, kernel=(3, 3), groups=1, offset_groups=1, spread=1, **geometry
):
    geometry = {'stride': (1, 1), 'padding': (1, 1), 'dilation': (1, 1), **geometry}
    features, weight = torch.randn(2, channels, *size), torch.randn(4, channels // groups, *kernel)
    out_size = torch.conv2d(features, weight, groups=groups, **geometry).shape[2:]
    samples = offset_groups * kernel[0] * kernel[1]
    offset, mask = (
        spread * torch.randn(2, 2 * samples, *out_size),
        torch.rand(2, samples, *out_size),
    )
    tensors = [t.requires_grad_() for t in (features, offset, weight, torch.randn(4), mask)]
    return tensors, dict(geometry, mask=mask)


@pytest.mark.parametrize('case', CASES)
@pytest.mark.slow
def test_values_and_gradients_equal_torchvisions(case, sampler):
    tensors, options = make_case(**CASES[case])
    expected = torchvision.ops.deform_conv2d(*tensors[:4], **options)
    actual = deform_conv2d(*tensors[:4], **options, sampler=sampler)
    upstream = torch.randn_like(expected)
    torch.testing.assert_close(
        [actual, *torch.autograd.grad(actual, tensors, upstream)],
        [expected, *torch.autograd.grad(expected, tensors, upstream)],
        rtol=1e-4,
        atol=2e-4,
    )


def test_inference_in_bands_gives_the_same(monkeypatch):
    monkeypatch.setattr(deform_conv, '_CACHED_ELEMENTS', 1500)
    tensors, options = make_case()
    expected = deform_conv2d(*tensors[:4], **options)
    with torch.no_grad():
        torch.testing.assert_close(deform_conv2d(*tensors[:4], **options), expected)


@pytest.mark.parametrize('dtype', [torch.float16, torch.bfloat16])
def test_half_precision_keeps_positions_exact_on_a_wide_map(dtype, sampler):
    tensors, options = make_case(size=(1, 700), channels=2)
    features, offset, weight, bias, mask = (tensor.detach().to(dtype) for tensor in tensors)
    actual = deform_conv2d(
        features, offset, weight, bias, **dict(options, mask=mask), sampler=sampler
    )
    exact = [tensor.float() for tensor in (features, offset, weight, bias)]
    expected = torchvision.ops.deform_conv2d(*exact, **dict(options, mask=mask.float()))
    assert actual.dtype == dtype
    assert relative_error(actual, expected) < 0.03


def test_offsets_of_the_wrong_shape_are_named():
    (features, offset, weight, *_), options = make_case()
    with pytest.raises(ValueError, match=r'must have the shape \(2, 18, 5, 6\)'):
        deform_conv2d(features, offset[..., :3], weight, **options)


def test_layer_reads_mmcvs_channel_order():
    layer = build('FastDCNv2', in_channels=4, out_channels=4, kernel_size=3, stride=2, padding=1)
    torch.nn.init.normal_(layer.conv_offset.weight, std=0.2)
    features = torch.randn(1, 4, 9, 9)
    offset, mask = layer.conv_offset(features).split([18, 9], dim=1)
    expected = torchvision.ops.deform_conv2d(
        features, offset, layer.weight, layer.bias, 2, 1, mask=mask.sigmoid()
    )
    torch.testing.assert_close(layer(features), expected)


def test_a_right_kernel_passes_its_self_check(triton_sampler):
    with warnings.catch_warnings(), torch.inference_mode():
        warnings.simplefilter('error', UserWarning)
        chosen = sampling.checked_triton_sampler(torch.device('cpu'), torch.float32, 8)
    assert chosen is triton_sampler


def test_a_wrong_kernel_falls_back_with_a_warning(triton_sampler, monkeypatch):
    monkeypatch.setattr(
        'dbnetpp_plugin.ops.sampling_triton.sample_triton',
        lambda pixels, y, x, factor: triton_sampler(pixels, x, y, factor),
    )
    with pytest.warns(UserWarning, match='falls back to plain PyTorch'):
        chosen = sampling.checked_triton_sampler(torch.device('cpu'), torch.float32, 8)
    assert chosen is sampling.sample_portable


@pytest.mark.slow
def test_kernel_traces_as_one_graph(triton_sampler):
    tensors, options = make_case()
    results = []
    for function in (
        deform_conv2d,
        torch.compile(deform_conv2d, fullgraph=True, backend='aot_eager'),
    ):
        output = function(*tensors[:4], **options, sampler=triton_sampler)
        results.append([output, *torch.autograd.grad(output.sum(), tensors)])
    torch.testing.assert_close(*results)
