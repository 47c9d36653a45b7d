"""Total-Text, starting from the model of `dbnetpp_r18_dcnv2_pretrain.py`."""

_base_ = 'dbnetpp_r18_dcnv2_totaltext.py'

load_from = 'work_dirs/dbnetpp_r18_dcnv2_pretrain/epoch_6.pth'
train_cfg = dict(max_epochs=40, val_interval=8)
randomness = dict(seed=0)
