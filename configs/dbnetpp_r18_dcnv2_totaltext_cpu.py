"""The model zoo's Total-Text model: the most F for the time of two CPU cores."""

_base_ = 'dbnetpp_r18_dcnv2_totaltext.py'

model = dict(
    # The first stage has the most pixels and the least to learn.
    backbone=dict(frozen_stages=1),
    neck=dict(lateral_channels=64, out_channels=32),
    det_head=dict(in_channels=128),
)
custom_hooks = [*_base_.custom_hooks, dict(type='LateDeformationHook', begin=0.6)]

train_dataloader = dict(
    batch_size=12, num_workers=0, dataset=dict(crop=dict(size=288, scale=(1.3, 3.6)))
)
test_dataloader = dict(dataset=dict(resize=dict(short_side=704)))
optim_wrapper = dict(
    optimizer=dict(lr=1e-3, betas=(0.9, 0.99)),
    paramwise_cfg=dict(custom_keys=dict(conv_offset=dict(lr_mult=0.2))),
)
train_cfg = dict(max_epochs=30, val_interval=5)
default_hooks = dict(checkpoint=dict(minutes=3))
randomness = dict(seed=0)
