_base_ = 'common.py'

_base_.train_dataloader.dataset.data_root = 'data/ctw1500'
_base_.test_dataloader.dataset.data_root = 'data/ctw1500'
val_dataloader = _base_.test_dataloader
