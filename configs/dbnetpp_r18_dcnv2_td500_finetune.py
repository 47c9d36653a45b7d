"""The model zoo's Total-Text model, fine-tuned on lines of text."""

_base_ = 'dbnetpp_r18_dcnv2_td500.py'

load_from = 'model_zoo/dbnetpp_r18_dcnv2_totaltext.safetensors'
# The lines are long, and run in any direction.
train_dataloader = dict(dataset=dict(crop=dict(scale=(0.55, 1.6), any_angle_prob=0.2)))
train_cfg = dict(max_epochs=80, val_interval=20)
randomness = dict(seed=0)
