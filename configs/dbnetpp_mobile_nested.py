"""Text inside text: captions across headlines."""

_base_ = '_base_/mobile_demo.py'

model = dict(det_head=dict(nesting_levels=2))
train_dataloader = val_dataloader = test_dataloader = dict(dataset=dict(data_root='data/nested'))
val_evaluator = test_evaluator = dict(nesting=True)
