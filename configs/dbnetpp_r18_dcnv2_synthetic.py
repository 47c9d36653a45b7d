"""The demo: a narrow neck and small crops, to learn generated text on a CPU in minutes."""

_base_ = ['_base_/r18_dcnv2.py', '_base_/datasets/synthetic.py']

model = dict(neck=dict(lateral_channels=64, out_channels=32), det_head=dict(in_channels=128))

train_dataloader = dict(
    batch_size=8, num_workers=1, dataset=dict(crop=dict(size=192, scale=(1.3, 2.1)))
)
optim_wrapper = dict(optimizer=dict(lr=1e-3))
train_cfg = dict(max_epochs=3)
randomness = dict(seed=0)
