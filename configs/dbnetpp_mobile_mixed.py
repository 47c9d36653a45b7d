"""The bundled model: words and lines in photos and documents, from real and generated images."""

_base_ = ['_base_/mobile_lines.py', '_base_/datasets/common.py']

photo = dict(max_angle=15, max_stretch=1.2, quarter_turn_prob=0.06, any_angle_prob=0.06)
page = dict(max_angle=1, max_stretch=1.15, quarter_turn_prob=0.55, any_angle_prob=0.05)
sign = dict(max_angle=10, max_stretch=1.2, quarter_turn_prob=0.25, any_angle_prob=0.1)
sources = [
    # The folder, its share of the crops, whether its lines are implied, and its crops.
    ('data/icdar2015', 17, True, dict(photo, scale=(1.0, 3.0), text_prob=0.85)),
    ('data/totaltext', 18, True, dict(photo, scale=(0.7, 2.4), text_prob=0.85)),
    ('data/pages', 37, False, dict(page, zoom=(0.75, 1.5), text_prob=0.7)),
    ('data/signs', 28, False, dict(sign, zoom=(0.7, 1.5), text_prob=0.7)),
]
colours = dict(brightness=0.2, contrast=(0.55, 1.25), max_hue=180)
datasets = []
for data_root, _, imply_lines, crop in sources:
    crop = dict(crop, size=512, flip_prob=0, **colours)
    options = dict(data_root=data_root, imply_lines=imply_lines, crop=crop)
    datasets.append(dict(_base_.train_dataloader.dataset, **options))
train_dataloader = dict(
    batch_size=32,
    num_workers=15,
    sampler=dict(
        type='MixtureSampler',
        shares=[source[1] for source in sources],
        epoch_size=32_000,
        crops_per_image=2,
    ),
    dataset=dict(_delete_=True, type='ConcatDataset', datasets=datasets, verify_meta=False),
)
train_cfg = dict(max_iters=10_000, val_interval=10)
optim_wrapper = dict(optimizer=dict(betas=(0.9, 0.99)))
auto_scale_lr = dict(base_batch_size=32)
randomness = dict(seed=0)

val_dataloader = dict(dataset=dict(data_root='data/icdar2015', ann_file='textdet_val.json'))
resize = dict(short_side=736, long_side=16_384, max_scale=2, passes='adaptive')
test_dataloader = dict(dataset=dict(val_dataloader['dataset'], resize=resize))
val_evaluator = test_evaluator = dict(score_thr=0.65)
del photo, page, sign, sources, colours, datasets, data_root, _, imply_lines, crop, options, resize
