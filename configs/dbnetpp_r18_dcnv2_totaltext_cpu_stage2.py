"""The model zoo's Total-Text model, trained further: larger crops, and every stage learns."""

_base_ = 'dbnetpp_r18_dcnv2_totaltext_cpu.py'

load_from = 'model_zoo/dbnetpp_r18_dcnv2_totaltext.safetensors'
model = dict(backbone=dict(frozen_stages=-1))
train_dataloader = dict(batch_size=6, dataset=dict(crop=dict(size=416, scale=(1.0, 2.4))))
optim_wrapper = dict(optimizer=dict(lr=7e-4))
param_scheduler = [dict(_base_.param_scheduler[0], end=40), _base_.param_scheduler[1]]
train_cfg = dict(max_epochs=7)
