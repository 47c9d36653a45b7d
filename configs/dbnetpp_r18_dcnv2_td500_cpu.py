"""The model zoo's Total-Text model, fine-tuned on lines of text."""

_base_ = 'dbnetpp_r18_dcnv2_totaltext_cpu.py'

load_from = 'model_zoo/dbnetpp_r18_dcnv2_totaltext.safetensors'
model = dict(det_head=dict(postprocessor=dict(text_repr_type='quad')))

val_dataloader = dict(dataset=dict(data_root='data/td500'))
train_dataloader = dict(dataset=dict(val_dataloader['dataset'], crop=dict(scale=(1.1, 2.6))))
test_dataloader = dict(dataset=dict(val_dataloader['dataset'], resize=dict(short_side=480)))
param_scheduler = [
    dict(type='LinearLR', start_factor=0.01, by_epoch=False, end=20),
    _base_.param_scheduler[1],
]
train_cfg = dict(max_epochs=12)
