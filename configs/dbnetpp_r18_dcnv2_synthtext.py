_base_ = ['_base_/r18_dcnv2.py', '_base_/datasets/synthtext.py']

train_cfg = dict(max_iters=100_000)
default_hooks = dict(checkpoint=dict(by_epoch=False, interval=5000))
log_processor = dict(by_epoch=False)
val_cfg = val_evaluator = test_cfg = test_evaluator = None
