_base_ = ['_base_/r50_dcnv2.py', '_base_/datasets/mlt2019.py']

model = dict(det_head=dict(postprocessor=dict(text_repr_type='quad')))
