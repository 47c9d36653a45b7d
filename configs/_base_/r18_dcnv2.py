"""DBNet++ on ResNet-18 with the default recipe."""

_base_ = 'r50_dcnv2.py'

model = dict(
    backbone=dict(depth=18, init_cfg=dict(checkpoint='hf://timm/resnet18.tv_in1k')),
    neck=dict(in_channels=[64, 128, 256, 512]),
)
