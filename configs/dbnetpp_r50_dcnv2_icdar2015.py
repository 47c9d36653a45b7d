_base_ = ['_base_/r50_dcnv2.py', '_base_/datasets/icdar2015.py']

model = dict(det_head=dict(postprocessor=dict(text_repr_type='quad')))
test_dataloader = dict(dataset=dict(resize=dict(short_side=1152)))
