"""mmcv's own compiled DCNv2, the baseline, also where only mmcv-lite is installed."""

from pathlib import Path
from types import SimpleNamespace

import torch
from torch.utils.cpp_extension import load_inline
from torchvision.ops import deform_conv2d

from dbnetpp_plugin.compat.missing_names import has_compiled_operators

_FUNCTIONS = ('modulated_deform_conv_forward', 'modulated_deform_conv_backward')
_KERNELS = [f'modulated_deformable_{name}' for name in ('im2col', 'col2im', 'col2im_coord')]


def compiled_dcnv2() -> type:
    """mmcv's layer. mmcv-lite's wheel carries the C++ sources, which take a minute to build."""
    import mmcv.ops  # On mmcv-lite, only after the plugin.

    if not has_compiled_operators():
        sources = Path(mmcv.ops.__file__).parent / 'csrc'
        include = f'#include "{sources}/pytorch/{{}}modulated_deform_conv{{}}"'.format
        host, device = [include('', '.cpp'), include('cpu/', '.cpp')], []
        if torch.cuda.is_available():
            device.append(include('cuda/', '_cuda.cu'))
            host += [
                f'decltype({kernel}_impl) {kernel}_cuda;\n'
                f'REGISTER_DEVICE_IMPL({kernel}_impl, CUDA, {kernel}_cuda);'
                for kernel in _KERNELS
            ]
        built = load_inline(
            'mmcv_dcnv2',
            host,
            device,
            functions=list(_FUNCTIONS),
            extra_include_paths=[str(sources / 'common'), str(sources / 'common' / 'cuda')],
            extra_cflags=['-O3'],
        )
        # mmcv passes its keywords in the order of the C++ parameters.
        mmcv.ops.modulated_deform_conv.ext_module = SimpleNamespace(
            **{
                name: lambda *args, name=name, **named: getattr(built, name)(*args, *named.values())
                for name in _FUNCTIONS
            }
        )
    return mmcv.ops.ModulatedDeformConv2dPack


def torchvision_dcnv2() -> type:
    """MMOCR's layer on torchvision's operator, which has the same algorithm and needs no build."""
    from mmcv.ops import ModulatedDeformConv2dPack

    class TorchvisionDCNv2(ModulatedDeformConv2dPack):
        def forward(self, x: torch.Tensor) -> torch.Tensor:
            offset, mask = self.conv_offset(x).split(2 * self.conv_offset.out_channels // 3, dim=1)
            geometry = (self.stride, self.padding, self.dilation)
            return deform_conv2d(x, offset, self.weight, self.bias, *geometry, mask.sigmoid())

    return TorchvisionDCNv2


OPERATORS = dict(mmcv=compiled_dcnv2, torchvision=torchvision_dcnv2)
