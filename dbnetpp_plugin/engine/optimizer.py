"""The optimiser at the precision and speed that the device allows."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from mmengine.logging import print_log
from mmengine.optim import AmpOptimWrapper, DefaultOptimWrapperConstructor, OptimWrapper
from mmengine.registry import OPTIM_WRAPPER_CONSTRUCTORS, OPTIMIZERS
from torch import nn

from ..ops.precision import PRECISIONS, native_half


def best_dtype(device: torch.device) -> str:
    return native_half(device) or 'float32'


class AutocastOptimWrapper(AmpOptimWrapper):
    """`AmpOptimWrapper` for any device and precision; a non-finite gradient skips the step."""

    def __init__(
        self,
        optimizer: torch.optim.Optimizer,
        dtype: str | None = None,
        loss_scale: str | float | dict[str, Any] = 'dynamic',
        **kwargs: Any,
    ) -> None:
        # The parent's constructor refuses a CPU.
        OptimWrapper.__init__(self, optimizer, **kwargs)
        self.device = optimizer.param_groups[0]['params'][0].device
        dtype = dtype or best_dtype(self.device)
        if dtype not in PRECISIONS:
            raise ValueError(f'optim_wrapper.dtype must be one of {PRECISIONS}, got {dtype!r}')
        self.cast_dtype = getattr(torch, dtype)
        # Only fp16 needs scaling, but a scaler fixed at 1 skips bad steps without a host read.
        if dtype != 'float16':
            loss_scale = 1.0
        self._scale_update_param = None
        options = loss_scale if isinstance(loss_scale, dict) else {}
        if isinstance(loss_scale, int | float):
            self._scale_update_param = options['init_scale'] = float(loss_scale)
        supported = self.device.type in ('cpu', 'cuda')
        self.loss_scaler = torch.amp.GradScaler(self.device.type, enabled=supported, **options)

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Keep a saved loss scale only from fp16 to fp16. The other precisions save a 1."""
        was_scaled = state_dict.get('loss_scaler', {}).get('scale', 1) != 1
        if not was_scaled or self._scale_update_param is not None:
            state_dict = {key: value for key, value in state_dict.items() if key != 'loss_scaler'}
        super().load_state_dict(state_dict)

    @contextmanager
    def autocast(self) -> Iterator[None]:
        if self.cast_dtype == torch.float32:
            yield
            return
        with torch.autocast(self.device.type, self.cast_dtype):
            yield

    @contextmanager
    def optim_context(self, model: nn.Module) -> Iterator[None]:
        with OptimWrapper.optim_context(self, model), self.autocast():
            yield


@OPTIM_WRAPPER_CONSTRUCTORS.register_module()
class AutoOptimWrapperConstructor(DefaultOptimWrapperConstructor):
    """Build a fused optimiser in an `AutocastOptimWrapper`.

    The choice is made here because MMOCR's `--amp` refuses any wrapper `type` but MMEngine's two.
    """

    def __call__(self, model: nn.Module) -> OptimWrapper:
        if self.optim_wrapper_cfg.get('type') in (None, 'OptimWrapper', 'AmpOptimWrapper'):
            self.optim_wrapper_cfg['type'] = AutocastOptimWrapper
        if self._can_fuse(next(model.parameters()).device):
            self.optimizer_cfg['fused'] = True
        wrapper = super().__call__(model)
        _initialise_momentum(wrapper.optimizer)
        print_log(f'Training in {getattr(wrapper, "cast_dtype", torch.float32)}', 'current')
        return wrapper

    def add_params(
        self, params: list[dict[str, Any]], module: nn.Module, prefix: str = '', **kwargs: Any
    ) -> None:
        """Merge equal groups: MMEngine makes one a parameter, and each costs a kernel launch."""
        super().add_params(params, module, prefix, **kwargs)
        if prefix:
            return
        merged: dict[str, dict[str, Any]] = {}
        for group in params:
            settings = {key: value for key, value in group.items() if key != 'params'}
            merged.setdefault(repr(settings), dict(settings, params=[]))['params'] += group[
                'params'
            ]
        params[:] = merged.values()

    def _can_fuse(self, device: torch.device) -> bool:
        kind = self.optimizer_cfg['type']
        optimizer = OPTIMIZERS.get(kind) if isinstance(kind, str) else kind
        return (
            device.type in ('cpu', 'cuda')
            and optimizer in (torch.optim.Adam, torch.optim.AdamW, torch.optim.SGD)
            # With dampening, a first step differs from one that follows zero momentum.
            and not self.optimizer_cfg.keys() & {'fused', 'foreach', 'dampening'}
        )


def _initialise_momentum(optimizer: torch.optim.Optimizer) -> None:
    """Fused SGD leaves its momentum uninitialised if the first step overflows, as fp16's does."""
    for group in optimizer.param_groups:
        if group.get('fused') and group.get('momentum'):
            for parameter in group['params']:
                optimizer.state[parameter]['momentum_buffer'] = torch.zeros_like(parameter)
