_base_ = 'common.py'

train_dataloader = val_dataloader = test_dataloader = dict(dataset=dict(data_root='data/ctw1500'))
