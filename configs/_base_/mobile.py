"""The bundled model's network: DBNet++ on MobileNetV4, with a narrow neck."""

_base_ = 'r50_dcnv2.py'

model = dict(
    backbone=dict(
        _delete_=True,
        type='TimmBackbone',
        name='mobilenetv4_conv_small',
        init_cfg=dict(
            type='Pretrained', checkpoint='hf://timm/mobilenetv4_conv_small.e2400_r224_in1k'
        ),
    ),
    neck=dict(
        in_channels=[32, 64, 96, 960],
        lateral_channels=64,
        out_channels=32,
        # The levels' sizes differ a hundredfold, which would drown the fine ones and saturate ASF.
        bn_re_on_lateral=True,
        bn_re_on_smooth=True,
    ),
    det_head=dict(in_channels=128),
)
optim_wrapper = dict(optimizer=dict(lr=2e-3), paramwise_cfg=None)
