custom_imports = dict(imports=['dbnetpp_plugin'])
default_scope = 'mmocr'
env_cfg = dict(
    mp_cfg=dict(mp_start_method='fork', opencv_num_threads=0),
    dist_cfg=dict(backend='nccl'),
)
randomness = dict(seed=None)
load_from = None
resume = False

default_hooks = dict(
    logger=dict(type='LoggerHook', interval=20),
    param_scheduler=dict(type='ParamSchedulerHook'),
    runtime_info=dict(type='LossMonitorHook'),
    fast_paths=dict(type='FastPathHook'),
    checkpoint=dict(type='SafeCheckpointHook', interval=20, max_keep_ckpts=3),
    sync_buffer=dict(type='SyncBuffersHook'),
    visualization=dict(type='MatchPicturesHook', enable=False),
)
log_processor = dict(type='LogProcessor', window_size=20, by_epoch=True)
visualizer = dict(
    type='TextDetLocalVisualizer', name='visualizer', vis_backends=[dict(type='LocalVisBackend')]
)

val_cfg = dict(type='HeldOutValLoop')
test_cfg = dict(type='TestLoop')
# Without a `score_thr`, validation chooses the threshold and the checkpoint carries it.
val_evaluator = dict(type='TextDetMetric')
test_evaluator = val_evaluator
