_base_ = ['_base_/r50_dcnv2_paper.py', '_base_/datasets/totaltext.py']

_base_.train_dataloader.dataset.pipeline[2] = dict(
    type='RandomTextCrop', size=640, scale=(0.5, 3.0), max_angle=10, flip_prob=0.5
)
train_dataloader = dict(sampler=dict(type='DefaultSampler'))
