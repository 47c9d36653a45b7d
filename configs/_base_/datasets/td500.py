_base_ = 'common.py'

_base_.test_dataloader.dataset.pipeline[1].scale = (4096, 736)
_base_.train_dataloader.dataset.data_root = 'data/td500'
_base_.test_dataloader.dataset.data_root = 'data/td500'
val_dataloader = _base_.test_dataloader
