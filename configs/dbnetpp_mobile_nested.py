"""Text inside text: captions across headlines."""

_base_ = '_base_/mobile_demo.py'

model = dict(det_head=dict(nesting_levels=2))
_base_.train_dataloader.dataset.pipeline[-1].nesting_levels = 2

_base_.train_dataloader.dataset.data_root = 'data/nested'
_base_.test_dataloader.dataset.data_root = 'data/nested'
val_dataloader = _base_.test_dataloader
val_evaluator = test_evaluator = dict(nesting=True)
