_base_ = 'common.py'

_base_.train_dataloader.dataset.data_root = 'data/totaltext'
_base_.test_dataloader.dataset.data_root = 'data/totaltext'
val_dataloader = _base_.test_dataloader
