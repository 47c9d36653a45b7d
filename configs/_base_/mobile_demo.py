"""A few minutes of the mobile model on generated images of 320×320, for a CPU."""

_base_ = ['mobile.py', 'datasets/common.py']

_base_.train_dataloader.dataset.pipeline[2].update(
    size=192, scale=(1.4, 2.0), max_angle=3, max_stretch=1, contrast=(1, 1), max_hue=0
)
_base_.test_dataloader.dataset.pipeline[1].scale = (4096, 320)
train_dataloader = dict(batch_size=8, num_workers=0)
train_cfg = dict(max_epochs=10)
randomness = dict(seed=0)
