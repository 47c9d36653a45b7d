"""The model zoo's Total-Text model, fine-tuned on lines of text."""

_base_ = 'dbnetpp_r18_dcnv2_totaltext_cpu.py'

load_from = 'model_zoo/dbnetpp_r18_dcnv2_totaltext.safetensors'
model = dict(det_head=dict(postprocessor=dict(text_repr_type='quad')))

_base_.train_dataloader.dataset.pipeline[2].scale = (1.1, 2.6)
_base_.train_dataloader.dataset.data_root = 'data/td500'
_base_.test_dataloader.dataset.pipeline[1].scale = (4096, 480)
_base_.test_dataloader.dataset.data_root = 'data/td500'
val_dataloader = _base_.test_dataloader
param_scheduler = [
    dict(type='LinearLR', start_factor=0.01, by_epoch=False, end=20),
    _base_.param_scheduler[1],
]
train_cfg = dict(max_epochs=12)
