_base_ = 'common.py'

_base_.test_dataloader.dataset.pipeline[1].scale = (4096, 736)
_base_.train_dataloader.dataset.data_root = 'data/icdar2015'
_base_.test_dataloader.dataset.data_root = 'data/icdar2015'
val_dataloader = _base_.test_dataloader
