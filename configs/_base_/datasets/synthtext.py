_base_ = 'common.py'

_base_.train_dataloader.dataset.data_root = 'data/synthtext'
# Counting the words of 800,000 images would delay the start.
_base_.train_dataloader.sampler.type = 'DefaultSampler'
# SynthText has no test split.
val_dataloader = test_dataloader = None
