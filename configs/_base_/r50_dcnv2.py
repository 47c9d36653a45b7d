"""DBNet++ on ResNet-50 with the default recipe. It has the parameters of MMOCR's DBNet++."""

_base_ = 'runtime.py'

model = dict(
    type='DBPlusNet',
    data_preprocessor=dict(
        type='DBPlusDataPreprocessor',
        mean=[123.675, 116.28, 103.53],
        std=[58.395, 57.12, 57.375],
        bgr_to_rgb=True,
        pad_size_divisor=32,
    ),
    backbone=dict(
        type='DeformableResNet',
        depth=50,
        dcn=dict(type='FastDCNv2'),
        stage_with_dcn=(False, True, True, True),
        norm_eval=False,
        init_cfg=dict(type='Pretrained', checkpoint='hf://timm/resnet50.tv_in1k'),
    ),
    neck=dict(
        type='ASFNeck',
        in_channels=[256, 512, 1024, 2048],
        asf_cfg=dict(attention_type='ScaleChannelSpatial'),
    ),
    det_head=dict(
        type='DBPlusHead',
        in_channels=256,
        # Small words and the gaps between words have few pixels, but decide the score.
        module_loss=dict(type='DBPlusLoss', size_balance=0.5, gap_weight=3),
        postprocessor=dict(type='DBPlusPostprocessor', text_repr_type='poly'),
    ),
)

optim_wrapper = dict(
    type='OptimWrapper',
    constructor='AutoOptimWrapperConstructor',
    optimizer=dict(type='AdamW', lr=5e-4, weight_decay=0.05),
    paramwise_cfg=dict(
        custom_keys=dict(
            # At the full rate, one step of Adam can move a sampling point by a pixel.
            conv_offset=dict(lr_mult=0.1),
            # These start untrained.
            neck=dict(lr_mult=3),
            det_head=dict(lr_mult=3),
        )
    ),
)
# The decay ends with the run, so `train_cfg.max_epochs` alone sets the length.
param_scheduler = [
    dict(type='LinearLR', start_factor=0.01, by_epoch=False, end=100),
    dict(type='PolyLR', power=0.9, by_epoch=False),
]
train_cfg = dict(type='StreamingTrainLoop', max_epochs=300, val_interval=20)
custom_hooks = [dict(type='WeightAverageHook')]
auto_scale_lr = dict(base_batch_size=16)
