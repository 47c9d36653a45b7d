"""Fine-tuning the bundled model in minutes. `dbnetpp prepare` adds what follows from the data."""

_base_ = ['mobile_lines.py', 'datasets/common.py']

load_from = 'dbnetpp://bundled'
model = dict(backbone=dict(init_cfg=None))

has_gpu, cores = __import__('torch').cuda.is_available(), __import__('cv2').getNumberOfCPUs()
train_dataloader = dict(
    batch_size=16 if has_gpu else 8,
    # On a CPU, a worker would take its core from the network, which is far slower than it.
    num_workers=min(8, cores - 1 if has_gpu else cores // 8),
    dataset=dict(
        imply_lines=True,
        crop=dict(size=256, max_angle=4, max_stretch=1.15, quarter_turn_prob=0.05, max_hue=30),
    ),
)
test_dataloader = dict(dataset=dict(resize=dict(long_side=16_384, passes='adaptive')))
train_cfg = dict(_delete_=True, type='FineTuneLoop', crops=2400)
optim_wrapper = dict(optimizer=dict(lr=1e-3))
param_scheduler = [
    dict(type='LinearLR', start_factor=0.05, by_epoch=False, end=20),
    dict(type='PolyLR', power=0.9, by_epoch=False),
]
custom_hooks = [dict(type='WeightAverageHook', share=0.1), dict(type='KeepBetterHook')]
default_hooks = dict(checkpoint=dict(interval=1, max_keep_ckpts=1))
randomness = dict(seed=0)
del has_gpu, cores
