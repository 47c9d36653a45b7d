"""The model zoo's Total-Text model: the most F for the time of two CPU cores."""

_base_ = 'dbnetpp_r18_dcnv2_totaltext.py'

model = dict(
    # The first stage has the most pixels and the least to learn.
    backbone=dict(frozen_stages=1),
    neck=dict(lateral_channels=64, out_channels=32),
    det_head=dict(in_channels=128),
)
custom_hooks = [*_base_.custom_hooks, dict(type='LateDeformationHook', begin=0.6)]

_base_.train_dataloader.dataset.pipeline[2].update(
    size=288,
    scale=(1.3, 3.6),
    max_angle=15,
    flip_prob=0,
    max_stretch=1.2,
    contrast=(0.55, 1.25),
    max_hue=180,
)
_base_.test_dataloader.dataset.pipeline[1].scale = (4096, 704)
val_dataloader = _base_.test_dataloader
train_dataloader = dict(batch_size=12, num_workers=0, sampler=dict(type='TextCountSampler'))

optim_wrapper = dict(
    optimizer=dict(lr=1e-3, betas=(0.9, 0.99)),
    paramwise_cfg=dict(
        custom_keys=dict(
            conv_offset=dict(lr_mult=0.2), neck=dict(lr_mult=3), det_head=dict(lr_mult=3)
        )
    ),
)
train_cfg = dict(max_epochs=30, val_interval=5)
default_hooks = dict(checkpoint=dict(minutes=3))
randomness = dict(seed=0)
