_base_ = 'common.py'

# Counting the words of 800,000 images, as the usual sampler does, would delay the start.
train_dataloader = dict(
    sampler=dict(type='DefaultSampler'), dataset=dict(data_root='data/synthtext')
)
# SynthText has no test split.
val_dataloader = test_dataloader = None
