"""Loaders for a data set in MMOCR's format; each data set adds its `data_root`."""

train_dataloader = dict(
    batch_size=16,
    num_workers=12,
    pin_memory=True,
    collate_fn=dict(type='collate_crops'),
    sampler=dict(type='TextCountSampler', shuffle=True),
    dataset=dict(
        type='TextDetDataset',
        ann_file='textdet_train.json',
        crop=dict(
            size=640,
            scale=(0.6, 2.4),
            max_angle=15,
            flip_prob=0,
            max_stretch=1.2,
            contrast=(0.55, 1.25),
            max_hue=180,
        ),
        pipeline=[
            # The benchmarks label the stored pixels, not the image as displayed.
            dict(type='LoadImageFromFile', color_type='color_ignore_orientation'),
            dict(type='LoadOCRAnnotations', with_polygon=True),
            dict(type='RandomTextCrop'),
            dict(type='PackTextDetInputs', meta_keys=('img_path', 'ori_shape', 'img_shape')),
            dict(type='DBLabels'),
        ],
    ),
)

test_dataloader = dict(
    # ASF's global average sees padding, so a larger batch would change each image's result.
    batch_size=1,
    num_workers=2,
    sampler=dict(type='DefaultSampler', shuffle=False),
    dataset=dict(
        type='TextDetDataset',
        ann_file='textdet_test.json',
        test_mode=True,
        pipeline=[
            dict(type='LoadImageFromFile', color_type='color_ignore_orientation'),
            # Its settings are `test_dataloader.dataset.resize`, which validation follows.
            dict(type='ResizeForTest'),
            # After resizing, so that the labels stay in the original image's frame.
            dict(type='LoadOCRAnnotations', with_polygon=True),
            dict(
                type='PackTextDetInputs',
                meta_keys=('img_path', 'ori_shape', 'img_shape', 'scale_factor'),
            ),
        ],
    ),
)
val_dataloader = test_dataloader

# For `mim test --tta`.
tta_model = dict(type='MultiScaleTest')
tta_pipeline = test_dataloader['dataset']['pipeline']
