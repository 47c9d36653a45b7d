"""The model of `dbnetpp_r18_dcnv2_totaltext_finetune.py`, fine-tuned on lines of text."""

_base_ = 'dbnetpp_r18_dcnv2_td500.py'

load_from = 'work_dirs/dbnetpp_r18_dcnv2_totaltext_finetune/epoch_40.pth'
# The lines are long, and run in any direction.
train_dataloader = dict(dataset=dict(crop=dict(scale=(0.55, 1.6), any_angle_prob=0.2)))
train_cfg = dict(max_epochs=80, val_interval=20)
randomness = dict(seed=0)
