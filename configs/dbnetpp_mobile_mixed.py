"""The bundled model: words in photos and documents, from real and generated images."""

_base_ = ['_base_/mobile.py', '_base_/datasets/common.py']

# Small print has words such as "a" and "I".
min_sidelength = 5
model = dict(
    det_head=dict(
        module_loss=dict(min_sidelength=min_sidelength, images_a_term=2),
        postprocessor=dict(mask_thr=0.35),
    )
)

load, annotate, _, pack, _ = _base_.train_dataloader.dataset.pipeline
sources = [
    # The folder, its repeats in an epoch, and its crops.
    ('data/icdar2015', 4, dict(scale=(2.5, 6.2), max_angle=12, text_prob=0.8)),
    ('data/totaltext', 2, dict(scale=(1.2, 4.5), max_angle=20, text_prob=0.8)),
    ('data/pages', 1, dict(scale=(2.5, 5.7), max_angle=2, text_prob=0.5)),
    ('data/signs', 1, dict(scale=(1.8, 3.4), max_angle=15)),
]
datasets = []
for data_root, times, crop in sources:
    pipeline = [
        load,
        annotate,
        dict(type='RandomTextCrop', size=224, flip_prob=0, brightness=0.25, **crop),
        pack,
        dict(type='DBLabels', min_sidelength=min_sidelength),
    ]
    dataset = dict(_base_.train_dataloader.dataset, data_root=data_root, pipeline=pipeline)
    datasets.append(dict(type='RepeatDataset', times=times, dataset=dataset))
train_dataloader = dict(
    batch_size=12,
    num_workers=1,
    dataset=dict(_delete_=True, type='ConcatDataset', datasets=datasets),
)
train_cfg = dict(max_epochs=18, val_interval=6)
randomness = dict(seed=0)

_base_.test_dataloader.dataset.pipeline[1].scale = (4096, 1024)
_base_.test_dataloader.dataset.update(data_root='data/icdar2015', ann_file='textdet_val.json')
val_dataloader = _base_.test_dataloader
val_evaluator = test_evaluator = dict(score_thr=0.65)
# For `dbnetpp detect`: small photos tend to have large text.
max_zoom = 2
del load, annotate, _, pack, sources, datasets, data_root, times, crop, pipeline, dataset
