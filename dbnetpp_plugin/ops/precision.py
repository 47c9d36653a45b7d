"""Which half precision a device computes in natively."""

import torch

PRECISIONS = ('bfloat16', 'float16', 'float32')


def native_half(device: torch.device) -> str | None:
    if device.type == 'cuda':
        # Older cards only emulate bf16.
        return 'bfloat16' if torch.cuda.get_device_capability(device) >= (8, 0) else 'float16'
    if device.type != 'cpu':
        return None
    # Without these instructions, bf16 is emulated and up to a hundred times slower.
    capabilities = torch.cpu.get_capabilities()
    return 'bfloat16' if capabilities.get('avx512_bf16') or capabilities.get('amx_bf16') else None
