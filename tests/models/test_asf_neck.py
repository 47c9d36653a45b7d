import pytest
import torch
import torch.nn.functional as F
from helpers import build

WIDTHS = [4, 6, 8, 10]
NARROW = dict(in_channels=WIDTHS, lateral_channels=8, out_channels=4)


def levels(height, width, widths=WIDTHS):
    return [
        torch.randn(2, channels, -(-height >> index), -(-width >> index)).double().requires_grad_()
        for index, channels in enumerate(widths)
    ]


def randomised(neck):
    for parameter in neck.parameters():
        torch.nn.init.normal_(parameter, std=0.2)
    return neck.double()


@pytest.mark.parametrize('size', [(16, 24), (13, 9), (1, 1)])
@pytest.mark.parametrize(
    'options',
    [
        {},
        dict(asf_cfg=dict(attention_type='ScaleChannelSpatial')),
        dict(
            asf_cfg=dict(attention_type='ScaleChannelSpatial'),
            bias_on_lateral=True,
            bn_re_on_lateral=True,
            bias_on_smooth=True,
            bn_re_on_smooth=True,
            conv_after_concat=True,
        ),
    ],
)
def test_values_and_gradients_equal_fpnc(options, size):
    theirs = randomised(build('FPNC', **NARROW, **options))
    ours = build('ASFNeck', **NARROW, **options).double()
    ours.load_state_dict(theirs.state_dict())
    inputs, results = levels(*size), []
    for neck in (ours, theirs):
        output = neck(inputs)
        parameters = [parameter for _, parameter in sorted(neck.named_parameters())]
        results.append([output, *torch.autograd.grad(output.square().sum(), inputs + parameters)])
    torch.testing.assert_close(*results)


def test_spatial_attention_is_the_papers():
    neck = randomised(build('ASFNeck', **NARROW, asf_cfg=dict(attention_type='ScaleSpatial')))
    plain = build('FPNC', **NARROW).double()
    plain.load_state_dict(neck.state_dict(), strict=False)
    inputs = levels(16, 24)
    stacked = plain(inputs)
    wide = neck.asf_conv(stacked)
    attended = wide + neck.asf_attn.spatial_wise(wide.mean(1, keepdim=True))
    gates = F.conv2d(attended, neck.asf_attn.attention_wise.conv.weight).sigmoid()
    torch.testing.assert_close(neck(inputs), stacked * gates.repeat_interleave(4, dim=1))


@pytest.mark.parametrize('widths', [[3, 5], [3, 5, 7, 9, 11]])
def test_any_number_of_levels_works(widths):
    attention = dict(attention_type='ScaleChannelSpatial')
    neck = build('ASFNeck', **dict(NARROW, in_channels=widths), asf_cfg=attention).double()
    assert neck(levels(17, 20, widths)).shape == (2, 4 * len(widths), 17, 20)


def test_mistakes_are_named():
    with pytest.raises(ValueError, match=r'backbone gives levels of \[4, 6\]'):
        build('ASFNeck', **NARROW)(levels(8, 8, [4, 6]))
    with pytest.raises(ValueError, match="got 'Spatial'"):
        build('ASFNeck', **NARROW, asf_cfg=dict(attention_type='Spatial'))


def test_the_gates_start_half_open_unless_init_cfg_is_given():
    levels = [
        torch.randn(1, width, 32 >> i, 32 >> i) for i, width in enumerate([64, 128, 256, 512])
    ]
    options = dict(
        in_channels=[64, 128, 256, 512], asf_cfg=dict(attention_type='ScaleChannelSpatial')
    )
    ours, as_mmocr = build('ASFNeck', **options), build('ASFNeck', init_cfg=None, **options)
    for neck in (ours, as_mmocr):
        neck.init_weights()
    gates = []
    for neck in (ours, as_mmocr):
        pyramid = neck._pyramid(levels)
        stacked = torch.cat([torch.nn.functional.interpolate(each, 32) for each in pyramid], 1)
        gates.append(neck._gates(stacked, pyramid))
    assert (gates[0] == 0.5).all() and gates[1].std() > 0.3
    ours(levels).square().mean().backward()
    assert ours.asf_attn.attention_wise.conv.weight.grad.abs().min() > 0
