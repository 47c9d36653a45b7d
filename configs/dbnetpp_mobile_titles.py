"""Two classes: body text and titles."""

_base_ = '_base_/mobile_demo.py'

model = dict(det_head=dict(num_classes=2))
train_dataloader = val_dataloader = test_dataloader = dict(dataset=dict(data_root='data/titles'))
