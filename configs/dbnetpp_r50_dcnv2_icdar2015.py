_base_ = ['_base_/r50_dcnv2.py', '_base_/datasets/icdar2015.py']

model = dict(det_head=dict(postprocessor=dict(text_repr_type='quad')))
_base_.test_dataloader.dataset.pipeline[1].scale = (4096, 1152)
val_dataloader = _base_.test_dataloader
