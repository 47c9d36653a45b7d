"""DBNet++ on ResNet-50 with the paper's attention, loss, decoding and optimiser."""

_base_ = 'r50_dcnv2.py'

model = dict(
    neck=dict(asf_cfg=dict(attention_type='ScaleSpatial')),
    det_head=dict(
        module_loss=dict(
            weight_prob=1.0,
            loss_db=dict(type='MaskedBalancedBCELoss'),
            size_balance=0,
            gap_weight=1,
        ),
        postprocessor=dict(mask_thr=0.2, unclip_ratio=1.5),
    ),
)

optim_wrapper = dict(
    _delete_=True,
    type='OptimWrapper',
    constructor='AutoOptimWrapperConstructor',
    optimizer=dict(type='SGD', lr=0.007, momentum=0.9, weight_decay=1e-4),
)
param_scheduler = [dict(type='PolyLR', power=0.9, by_epoch=False)]
train_cfg = dict(max_epochs=1200)
custom_hooks = []
