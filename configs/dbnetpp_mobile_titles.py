"""Two classes: body text and titles."""

_base_ = '_base_/mobile_demo.py'

model = dict(det_head=dict(num_classes=2))
_base_.train_dataloader.dataset.pipeline[-1].num_classes = 2
_base_.train_dataloader.dataset.pipeline[1].with_label = True
_base_.test_dataloader.dataset.pipeline[2].with_label = True

_base_.train_dataloader.dataset.data_root = 'data/titles'
_base_.test_dataloader.dataset.data_root = 'data/titles'
val_dataloader = _base_.test_dataloader
