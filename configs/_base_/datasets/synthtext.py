_base_ = 'common.py'

_base_.train_dataloader.dataset.data_root = 'data/synthtext'
_base_.train_dataloader.sampler.type = 'InfiniteSampler'
# SynthText has no test split.
test_dataloader = None
