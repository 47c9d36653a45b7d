"""DBNet++ on ResNet-18 with the paper's attention, loss, decoding and optimiser."""

_base_ = 'r50_dcnv2_paper.py'

model = dict(
    backbone=dict(depth=18, init_cfg=dict(checkpoint='hf://timm/resnet18.tv_in1k')),
    neck=dict(in_channels=[64, 128, 256, 512]),
)
