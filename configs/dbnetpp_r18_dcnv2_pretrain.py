"""Pretraining for photos: generated signs, mixed with ICDAR2015 and Total-Text."""

_base_ = 'dbnetpp_r18_dcnv2_totaltext.py'

shares = {'data/signs': 50, 'data/icdar2015': 20, 'data/totaltext': 30}
datasets = []
for data_root in shares:
    datasets.append(dict(_base_.train_dataloader.dataset, data_root=data_root))
train_dataloader = dict(
    sampler=dict(type='MixtureSampler', shares=list(shares.values()), epoch_size=16_000),
    dataset=dict(_delete_=True, type='ConcatDataset', datasets=datasets, verify_meta=False),
)
optim_wrapper = dict(optimizer=dict(lr=1e-3))
train_cfg = dict(max_epochs=6, val_interval=1)
randomness = dict(seed=0)
del shares, datasets, data_root
