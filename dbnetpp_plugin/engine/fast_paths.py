"""Half precision, compilation and fusion, each used once it has agreed with the plain path."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any, NamedTuple

import torch
from mmengine.dist import all_gather_object
from mmengine.hooks import Hook
from mmengine.registry import HOOKS
from mmengine.runner import Runner
from torch import Tensor, nn

from ..fallback import passes_check
from ..models.fast_inference import fast_network
from .allocator import keep_freed_memory
from .components import components_with
from .optimizer import AutocastOptimWrapper

# Compiling takes minutes, which only this many steps or more can win back.
MIN_STEPS_TO_COMPILE = 5000
# A CUDA graph is warmed up, then recorded, and only then replayed.
_CALLS_TO_REPLAY = 3
_PRECISION_CHECK_IMAGES = 2
_LOSS_TOLERANCE = 0.05
_GRADIENT_NORM_FACTOR = 3


class _Step(NamedTuple):
    losses: Tensor
    gradient_norms: Tensor


@HOOKS.register_module()
class FastPathHook(Hook):
    """On the first batch, check half precision against fp32, then compile and check again.

    Args:
        compile: Whether to use `torch.compile`; by default for long runs on CUDA.
        compile_options: Passed to `torch.compile`; `mode='reduce-overhead'` adds CUDA graphs.
        test_precision: Of validation and testing, which run on a fused copy of the network;
            by default the device's fastest.
    """

    def __init__(
        self,
        compile: bool | None = None,
        compile_options: dict[str, Any] | None = None,
        test_precision: str | None = None,
    ) -> None:
        self.test_precision = test_precision
        self.compile = compile
        self.compile_options = compile_options or {}
        self._has_chosen = False

    def before_train_iter(self, runner: Runner, batch_idx: int, data_batch: Any = None) -> None:
        if self._has_chosen:
            return
        self._has_chosen = True
        model = _unwrapped(runner)
        batch = model.data_preprocessor(data_batch, True)
        if batch['inputs'].is_cpu:
            keep_freed_memory()
        wrapper = runner.optim_wrapper
        is_ours = isinstance(wrapper, AutocastOptimWrapper)
        with _leaving_no_trace(model):
            if is_ours and wrapper.cast_dtype != torch.float32:
                _check_precision(runner, model, batch)
            if self._should_compile(runner, model, batch['inputs']):
                self._compile(runner, model, batch, wrapper.autocast if is_ours else nullcontext)

    def before_val_iter(self, runner: Runner, batch_idx: int, data_batch: Any = None) -> None:
        # Not before the epoch, when the averaged weights may not be in place yet.
        model = _unwrapped(runner)
        is_ours = hasattr(model, 'fast_network') and hasattr(model.det_head, 'probability')
        if is_ours and model.fast_network is None and not model.det_head.decodes_binary_map:
            # Wrapped, as a module would join the model's state dict.
            model.fast_network = partial(fast_network(model, self.test_precision))

    def after_val_epoch(self, runner: Runner, metrics: Any = None) -> None:
        if hasattr(model := _unwrapped(runner), 'fast_network'):
            model.fast_network = None

    before_test_iter = before_val_iter
    after_test_epoch = after_val_epoch

    def _should_compile(self, runner: Runner, model: nn.Module, inputs: Tensor) -> bool:
        if self.compile is not None:
            return self.compile
        return (
            inputs.is_cuda
            and hasattr(model, 'compiled_losses')
            and runner.max_iters - runner.iter >= MIN_STEPS_TO_COMPILE
        )

    def _compile(
        self, runner: Runner, model: Any, batch: dict[str, Any], autocast: Callable[[], Any]
    ) -> None:
        inputs, start = batch['inputs'], time.monotonic()
        plain = _step(model, batch, autocast)

        def compare() -> None:
            compiled = torch.compile(model.tensor_loss, dynamic=False, **self.compile_options)
            model.compiled_losses[inputs.shape] = compiled
            for _ in range(_CALLS_TO_REPLAY):
                _require_agreement(_step(model, batch, autocast), plain)

        if _passes_on_every_rank(runner, compare, 'torch.compile', 'eager mode'):
            runner.logger.info(f'Compiled the network and loss in {time.monotonic() - start:.0f} s')
        else:
            getattr(model, 'compiled_losses', {}).clear()


def _unwrapped(runner: Runner) -> Any:
    return next(iter(components_with(runner.model, 'det_head')), runner.model)


def _check_precision(runner: Runner, model: nn.Module, batch: dict[str, Any]) -> None:
    # On a few images, as the whole batch may not fit in fp32.
    few = {key: values[:_PRECISION_CHECK_IMAGES] for key, values in batch.items()}
    wrapper = runner.optim_wrapper
    plain = _step(model, few, nullcontext)
    # fp16's small gradients need the scaling that they get in training.
    scale = 256 if wrapper.cast_dtype == torch.float16 else 1

    def compare() -> None:
        _require_agreement(_step(model, few, wrapper.autocast, scale), plain)

    if not _passes_on_every_rank(runner, compare, str(wrapper.cast_dtype), 'fp32'):
        wrapper.cast_dtype = torch.float32


def _passes_on_every_rank(runner: Runner, check: Callable[[], None], fast: str, slow: str) -> bool:
    return passes_check(check, fast, slow, runner.logger.warning, all_gather_object)


def _step(
    model: Any, batch: dict[str, Any], autocast: Callable[[], Any], scale: float = 1
) -> _Step:
    """The losses, and the norm of the gradient of each of the model's main parts."""
    with autocast():
        losses = torch.stack(list(model(**batch, mode='loss').values()))
    trained = {name: tensor for name, tensor in model.named_parameters() if tensor.requires_grad}
    # Unlike `backward`, this does not wake DistributedDataParallel.
    gradients = torch.autograd.grad(scale * losses.sum(), [*trained.values()], allow_unused=True)
    by_part: dict[str, list[Tensor]] = {}
    for name, gradient in zip(trained, gradients, strict=True):
        if gradient is not None:
            by_part.setdefault(name.partition('.')[0], []).append(gradient.norm())
    norms = torch.stack([torch.stack(part).norm() for part in by_part.values()])
    return _Step(losses.detach().cpu(), norms.cpu() / scale)


def _require_agreement(fast: _Step, plain: _Step) -> None:
    """Loose bounds: rounding alone changes which negatives are mined and which ReLUs fire."""
    if not torch.allclose(fast.losses, plain.losses, _LOSS_TOLERANCE, _LOSS_TOLERANCE):
        raise ArithmeticError(f'its losses are {fast.losses.tolist()}, not {plain.losses.tolist()}')
    ratios = (fast.gradient_norms + 1e-8) / (plain.gradient_norms + 1e-8)
    if not (torch.maximum(ratios, 1 / ratios) < _GRADIENT_NORM_FACTOR).all():
        raise ArithmeticError(f'its gradients are {ratios.tolist()} times as large as they should')


@contextmanager
def _leaving_no_trace(model: nn.Module) -> Iterator[None]:
    """Restore batch norm's statistics after trial steps."""
    saved = [(buffer, buffer.clone()) for buffer in model.buffers()]
    yield
    for buffer, value in saved:
        buffer.copy_(value)
