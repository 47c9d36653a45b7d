"""Which half precision a device computes in natively."""

import torch

PRECISIONS = ('bfloat16', 'float16', 'float32')


def native_half(device: torch.device) -> str | None:
    if device.type == 'cuda':
        # Older cards only emulate bf16.
        return 'bfloat16' if torch.cuda.get_device_capability(device) >= (8, 0) else 'float16'
    # PyTorch 2.5 brought this question; its public one also says yes to slow emulation.
    has_bf16 = getattr(torch.cpu, '_is_avx512_bf16_supported', lambda: False)
    return 'bfloat16' if device.type == 'cpu' and has_bf16() else None
