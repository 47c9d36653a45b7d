import pytest
from helpers import run

pytestmark = pytest.mark.slow

# In a process of its own, as the other tests make Triton interpret its kernels.
COMPILE = """
import re, subprocess
import torch, triton
from triton.backends.compiler import GPUTarget
from triton.runtime import driver
from dbnetpp_plugin.ops import sampling_triton

class AbsentGpu:
    '''Lets Triton specialise a kernel on its real arguments.'''
    def __init__(self, capability):
        self.get_current_target = lambda: GPUTarget('cuda', capability, 32)
        self.get_current_device = lambda: capability
        self.get_current_stream = lambda _: 0

class Compiling:
    def __init__(self, kernel):
        self.kernel = kernel
    def __getitem__(self, grid):
        return lambda *arguments: self.report(self.kernel.warmup(*arguments, grid=grid))
    def report(self, compiled):
        with open('kernel.cubin', 'wb') as file:
            file.write(compiled.asm['cubin'])
        command = [triton.knobs.nvidia.cuobjdump.path, '--dump-resource-usage', file.name]
        print('spilled', re.search(r'STACK:(\\d+)', subprocess.check_output(command, text=True))[1])

for name in ('gather_kernel', 'scatter_kernel'):
    setattr(sampling_triton, name, Compiling(getattr(sampling_triton, name)))
for capability, dtype, channels in [
    (75, torch.float16, 128), (80, torch.bfloat16, 256), (90, torch.bfloat16, 512),
    (120, torch.bfloat16, 128), (90, torch.float32, 128),
]:
    driver.set_active(AbsentGpu(capability))
    pixels = torch.zeros(2, 40, 40, 1, channels, dtype=dtype, requires_grad=True)
    sampling_triton.sample_triton(pixels, *torch.zeros(3, 2, 40, 40, 9, 1)).sum().backward()
"""


def test_both_kernels_compile_for_each_kind_of_gpu_without_spills(tmp_path):
    pytest.importorskip('triton')
    lines = run('python', '-c', COMPILE, cwd=tmp_path).splitlines()
    assert [line for line in lines if line.startswith('spilled')] == ['spilled 0'] * 10
