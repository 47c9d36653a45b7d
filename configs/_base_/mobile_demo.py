"""A few minutes of the mobile model on generated images of 320×320, for a CPU."""

_base_ = ['mobile.py', 'datasets/common.py']

train_dataloader = dict(
    batch_size=8,
    num_workers=0,
    dataset=dict(crop=dict(_delete_=True, size=192, scale=(1.4, 2.0), max_angle=3, flip_prob=0)),
)
test_dataloader = dict(dataset=dict(resize=dict(short_side=320)))
train_cfg = dict(max_epochs=10)
randomness = dict(seed=0)
