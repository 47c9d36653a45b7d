"""Real photos without a GPU: a narrow neck, small crops and a short run."""

_base_ = 'dbnetpp_r18_dcnv2_totaltext.py'

model = dict(neck=dict(lateral_channels=64, out_channels=32), det_head=dict(in_channels=128))

_base_.train_dataloader.dataset.pipeline[2].update(size=256, scale=(1.1, 3.3))
_base_.test_dataloader.dataset.pipeline[1].scale = (4096, 576)
val_dataloader = _base_.test_dataloader
train_dataloader = dict(batch_size=8, num_workers=0)
train_cfg = dict(max_epochs=15)
randomness = dict(seed=0)
