"""The model of `dbnetpp_r18_dcnv2_td500_cpu.py`, trained further with generated signs mixed in."""

_base_ = 'dbnetpp_r18_dcnv2_td500_cpu.py'

load_from = 'work_dirs/dbnetpp_r18_dcnv2_td500_cpu/epoch_24.pth'
head = dict(
    # A generated image has several times the lines of a photo, and would outweigh it.
    module_loss=dict(image_balance=0.7),
    # On the validation images, this scores better than the default.
    postprocessor=dict(mask_thr=0.2),
)
model = dict(backbone=dict(frozen_stages=1), det_head=head)

# The photos have only 877 lines to learn from.
photos = dict(_base_.train_dataloader.dataset)
photos['crop'] = dict(photos['crop'], size=352, scale=(0.95, 2.0))
signs = dict(photos, data_root='data/signs_zh', unit='line')
signs['crop'] = dict(photos['crop'], scale=(0.9, 1.7))
train_dataloader = dict(
    sampler=dict(type='MixtureSampler', shares=[3, 2], epoch_size=544),
    dataset=dict(_delete_=True, type='ConcatDataset', datasets=[photos, signs], verify_meta=False),
)
train_cfg = dict(max_epochs=13, val_interval=7)
del head, photos, signs
