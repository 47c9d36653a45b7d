_base_ = 'common.py'

_base_.train_dataloader.dataset.data_root = 'data/synthtext'
# SynthText has no test split.
val_dataloader = test_dataloader = None
