"""Saying so when a machine's GPU cannot be used."""

import logging
import os
import shutil

import torch
from mmengine.device import utils as mmengine_devices
from mmengine.logging import print_log

_ADVICE = 'Choose a build of PyTorch for this card and driver at https://pytorch.org/get-started'


def check_device() -> None:
    """Call this before MMEngine moves the model to the device that it has picked."""
    device = mmengine_devices.get_device()
    if device == 'cuda':
        _require_kernels()
    elif device == 'mps':
        mmengine_devices.DEVICE = 'cpu'
        _warn("DBNet++ is not tested on Apple's GPUs (MPS), so it runs on the CPU")
    elif device == 'cpu' and _has_visible_nvidia_gpu():
        _warn(
            f"This machine has NVIDIA's driver, but PyTorch {torch.__version__} finds no GPU "
            f'that it can use, so the model runs on the CPU. {_ADVICE}'
        )


def _require_kernels() -> None:
    try:
        torch.ones(1, device='cuda').sum().item()
    except RuntimeError as error:
        raise RuntimeError(
            f'PyTorch {torch.__version__} cannot run on this GPU: {str(error).splitlines()[0]}\n'
            f'{_ADVICE}, or set CUDA_VISIBLE_DEVICES="" to use the CPU.'
        ) from None


def _has_visible_nvidia_gpu() -> bool:
    is_hidden = os.environ.get('CUDA_VISIBLE_DEVICES') in ('', '-1')
    return not is_hidden and shutil.which('nvidia-smi') is not None


def _warn(message: str) -> None:
    print_log(message, 'current', logging.WARNING)
