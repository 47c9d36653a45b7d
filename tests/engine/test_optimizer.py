import pytest
import torch
from helpers import losses_of, runner_for, train

from dbnetpp_plugin.engine.optimizer import best_dtype

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(('capability', 'expected'), [((9, 0), 'bfloat16'), ((7, 5), 'float16')])
def test_precision_follows_the_card(capability, expected, monkeypatch):
    monkeypatch.setattr(torch.cuda, 'get_device_capability', lambda _: capability)
    assert best_dtype(torch.device('cuda')) == expected


@pytest.mark.parametrize(
    ('feature', 'expected'),
    [('avx512_bf16', torch.bfloat16), ('amx_bf16', torch.bfloat16), ('avx2', torch.float32)],
)
def test_precision_follows_the_processor(feature, expected, config, monkeypatch):
    monkeypatch.setattr(torch.cpu, 'get_capabilities', lambda: {feature: True})
    del config.optim_wrapper.dtype
    assert runner_for(config).build_optim_wrapper(config.optim_wrapper).cast_dtype == expected


def test_one_fused_group_a_learning_rate(config):
    runner = runner_for(config)
    wrapper = runner.build_optim_wrapper(config.optim_wrapper)
    groups = wrapper.optimizer.param_groups
    assert [(group['lr'], group['fused']) for group in groups] == [
        (lr, True) for lr in (5e-4, 5e-5, 1.5e-3)
    ]
    assert sum(len(group['params']) for group in groups) == len(list(runner.model.parameters()))


@pytest.mark.parametrize('dtype', ['float32', 'bfloat16', 'float16'])
def test_a_non_finite_gradient_skips_the_step(dtype, config):
    runner = runner_for(config, optim_wrapper__dtype=dtype, optim_wrapper__loss_scale=4.0)
    wrapper = runner.build_optim_wrapper(runner.optim_wrapper)
    bias = runner.model.det_head.binarize[6].bias
    before = bias.item()
    wrapper.update_params(bias.sum() * torch.nan)
    assert bias.item() == before
    wrapper.update_params(bias.sum())
    assert bias.item() == pytest.approx(before - 1.5e-3, abs=2e-4)


def test_sgd_starts_from_zero_momentum_after_a_first_overflow(config):
    config.optim_wrapper.update(optimizer=dict(type='SGD', lr=0.1, momentum=0.9), dtype='float16')
    del config.optim_wrapper.optimizer.weight_decay
    del config.optim_wrapper.paramwise_cfg
    runner = runner_for(config)
    wrapper = runner.build_optim_wrapper(runner.optim_wrapper)
    weight = runner.model.det_head.binarize[0].weight
    # Uninitialised memory then holds NaN.
    torch.use_deterministic_algorithms(True)
    try:
        expected = weight.detach() - 0.1
        wrapper.update_params(weight.sum() * torch.inf)
        wrapper.update_params(weight.sum())
    finally:
        torch.use_deterministic_algorithms(False)
    torch.testing.assert_close(weight.detach(), expected)


def test_an_unknown_precision_is_named(config):
    with pytest.raises(ValueError, match="got 'bf16'"):
        train(config, optim_wrapper__dtype='bf16')


def test_the_fast_path_learns_what_the_plain_one_does(config, tmp_path):
    # The two necks initialise differently, so both start from one checkpoint.
    first = train(config, work_dir=str(tmp_path / 'first'), train_cfg__max_epochs=1)
    config.load_from = f'{first.work_dir}/epoch_1.pth'
    common = dict(train_cfg__max_epochs=6, optim_wrapper__optimizer__lr=2e-3)
    del config.optim_wrapper.dtype
    plain = train(
        config,
        **common,
        model__type='DBNet',
        model__neck__type='FPNC',
        model__data_preprocessor__type='TextDetDataPreprocessor',
        optim_wrapper__constructor='DefaultOptimWrapperConstructor',
        default_hooks__runtime_info__type='RuntimeInfoHook',
    )
    for dtype in ('float32', 'bfloat16'):
        fast = train(config, **common, optim_wrapper__dtype=dtype)
        assert fast.optim_wrapper.cast_dtype == getattr(torch, dtype)
        assert losses_of(fast) == pytest.approx(losses_of(plain), rel=0.06)
    assert sum(losses_of(plain)[-4:]) < sum(losses_of(plain)[:4])
