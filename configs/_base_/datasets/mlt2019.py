_base_ = 'common.py'

train_dataloader = val_dataloader = dict(dataset=dict(data_root='data/mlt2019'))
test_dataloader = dict(dataset=dict(val_dataloader['dataset'], resize=dict(short_side=1024)))
