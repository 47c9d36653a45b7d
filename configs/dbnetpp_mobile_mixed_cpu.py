"""The bundled model's recipe for a CPU: smaller crops, with the text at the same sizes."""

_base_ = 'dbnetpp_mobile_mixed.py'

side = 224
for dataset in _base_.train_dataloader.dataset.datasets:
    if 'scale' in dataset.crop:
        factor = dataset.crop.size / side
        dataset.crop.scale = (factor * dataset.crop.scale[0], factor * dataset.crop.scale[1])
    dataset.crop.size = side
train_dataloader = dict(batch_size=20, num_workers=0, sampler=dict(epoch_size=2000))
optim_wrapper = dict(optimizer=dict(lr=1.2e-3))
train_cfg = dict(max_iters=1400, val_interval=100)
default_hooks = dict(checkpoint=dict(minutes=3))
del side, dataset, factor
