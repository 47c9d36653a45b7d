import pytest
import torch
from helpers import log_of, losses_of, runner_for, train

pytestmark = pytest.mark.slow


def compiling_with(backend):
    return dict(default_hooks__fast_paths=dict(compile=True, compile_options=dict(backend=backend)))


def test_compiling_changes_neither_the_losses_nor_the_keys(config):
    # Seven images leave a short last batch, which runs uncompiled.
    config.train_dataloader.dataset.indices = 7
    plain, compiled = train(config), train(config, **compiling_with('aot_eager'))
    assert not plain.model.compiled_losses and len(compiled.model.compiled_losses) == 1
    assert losses_of(compiled) == pytest.approx(losses_of(plain), rel=1e-3)
    assert compiled.model.state_dict().keys() == plain.model.state_dict().keys()


def broken_compiler(function, **_):
    raise RuntimeError('no C compiler')


def wrong_values(function, **_):
    return lambda *inputs: {name: 2 * loss for name, loss in function(*inputs).items()}


def wrong_gradients(function, **_):
    return lambda *inputs: {k: 5 * v - 4 * v.detach() for k, v in function(*inputs).items()}


@pytest.mark.parametrize('compiler', [broken_compiler, wrong_values, wrong_gradients])
def test_a_bad_compiler_falls_back_with_a_warning_and_no_trace(compiler, config, monkeypatch):
    plain = train(config)
    monkeypatch.setattr(torch, 'compile', compiler)
    runner = train(config, **compiling_with('inductor'))
    assert 'torch.compile failed its check' in log_of(runner)
    torch.testing.assert_close(runner.model.state_dict(), plain.model.state_dict())


def test_bad_half_precision_falls_back_with_a_warning(config):
    runner = runner_for(config, optim_wrapper__dtype='bfloat16')
    runner.model.neck.register_forward_hook(
        lambda _, __, out: out * torch.inf if out.dtype == torch.bfloat16 else out
    )
    runner.train()
    assert 'torch.bfloat16 failed its check' in log_of(runner)
    assert runner.optim_wrapper.cast_dtype == torch.float32
