"""The model zoo's Total-Text model, fine-tuned on lines of text."""

_base_ = 'dbnetpp_r18_dcnv2_totaltext_cpu_stage2.py'

model = dict(det_head=dict(postprocessor=dict(text_repr_type='quad')))

val_dataloader = dict(dataset=dict(data_root='data/td500'))
# The lines are long, and run in any direction.
crop = dict(scale=(0.8, 1.8), any_angle_prob=0.15)
train_dataloader = dict(batch_size=4, dataset=dict(val_dataloader['dataset'], crop=crop))
test_dataloader = dict(dataset=dict(val_dataloader['dataset'], resize=dict(short_side=512)))
optim_wrapper = dict(optimizer=dict(lr=5e-4))
train_cfg = dict(max_epochs=24, val_interval=6)
del crop
