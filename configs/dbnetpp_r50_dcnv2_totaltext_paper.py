_base_ = ['_base_/r50_dcnv2_paper.py', '_base_/datasets/totaltext.py']

train_dataloader = dict(
    sampler=dict(type='DefaultSampler'),
    # The defaults of `RandomTextCrop` are the paper's.
    dataset=dict(crop=dict(_delete_=True)),
)
