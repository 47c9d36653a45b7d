_base_ = 'common.py'

_base_.test_dataloader.dataset.pipeline[1].scale = (4096, 320)
_base_.train_dataloader.dataset.data_root = 'data/synthetic'
_base_.test_dataloader.dataset.data_root = 'data/synthetic'
val_dataloader = _base_.test_dataloader
