_base_ = 'common.py'

_base_.test_dataloader.dataset.pipeline[1].scale = (4096, 1024)
_base_.train_dataloader.dataset.data_root = 'data/mlt2019'
_base_.test_dataloader.dataset.data_root = 'data/mlt2019'
val_dataloader = _base_.test_dataloader
