"""A copy of a detector's network that can only predict, with batch-norm fusion."""

from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.modules.batchnorm import _BatchNorm
from torch.nn.utils.fusion import fuse_conv_bn_weights

from ..ops.binarization import fit_to_input
from .networks import Outputs


class FusedNetwork(nn.Module):
    """Normalised images, (N, 3, H, W), to the detector's outputs in fp32."""

    @torch.no_grad()
    def __init__(self, detector: Any) -> None:
        super().__init__()
        head = detector.det_head
        self.body = deepcopy(
            nn.Sequential(detector.backbone, getattr(detector, 'neck', nn.Identity()))
        )
        self.binarize: Any = deepcopy(head.binarize)
        self.line_branch = deepcopy(head.line_branch)
        _fuse_norms(self.eval())
        conv, _, relu, first, _, _, second = self.binarize
        self.binarize = nn.Sequential(conv, relu, *_as_convolutions(first, second))
        self.requires_grad_(False).eval()
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, images: Tensor) -> Outputs:
        dtype = next(self.parameters()).dtype
        features = self.body(images.to(dtype).contiguous(memory_format=torch.channels_last))
        probability = fit_to_input(self.binarize(features).float(), images.shape[2:]).sigmoid()
        if self.line_branch is None:
            return (probability,)
        line_logits, geometry = self.line_branch(features)
        return probability, line_logits.sigmoid(), geometry


def _fuse_norms(body: nn.Module) -> None:
    """Merge each batch norm into the convolution whose output it is seen to read."""
    layers = dict(body.named_modules())
    makers: dict[int, tuple[Any, Tensor]] = {}
    pairs: dict[nn.Module, Any] = {}

    def note_output(conv: nn.Module, _: Any, output: Tensor) -> None:
        # The tensor is kept, so that no other takes its id.
        makers[id(output)] = (conv, output)

    def note_input(norm: nn.Module, inputs: tuple[Tensor]) -> None:
        if id(inputs[0]) in makers:
            pairs[norm] = makers[id(inputs[0])][0]

    hooks = []
    for layer in layers.values():
        if hasattr(layer, 'kernel_size') and hasattr(layer, 'weight'):
            hooks.append(layer.register_forward_hook(note_output))
        elif isinstance(layer, _BatchNorm) and layer.affine and layer.track_running_stats:
            hooks.append(layer.register_forward_pre_hook(note_input))
    body(next(body.parameters()).new_zeros(1, 3, 64, 64))
    for hook in hooks:
        hook.remove()
    for name, norm in layers.items():
        if norm in pairs:
            _fuse(pairs[norm], norm)
            # timm's batch norm holds its activation.
            parent, _, child = name.rpartition('.')
            setattr(layers[parent], child, getattr(norm, 'act', nn.Identity()))


def _fuse(conv: Any, norm: Any) -> None:
    statistics = (norm.running_mean, norm.running_var, norm.eps, norm.weight, norm.bias)
    conv.weight, conv.bias = fuse_conv_bn_weights(
        conv.weight, conv.bias, *statistics, transpose=isinstance(conv, nn.ConvTranspose2d)
    )


def _as_convolutions(first: Any, second: Any) -> list[nn.Module]:
    """Two 2×2 transposed convolutions as 1×1 ones at the coarse size, and one pixel shuffle."""
    eye = torch.eye(2, device=first.weight.device)
    # The output pixel at (2a + c, 2b + d) of each 4×4 block reads the hidden pixel (a, b) alone.
    spread = torch.einsum('hmcd,ay,bx->macbdhyx', second.weight, eye, eye).flatten(5).flatten(0, 4)
    return [
        _pointwise(first.weight.flatten(1).T, first.bias.repeat_interleave(4)),
        nn.ReLU(inplace=True),
        _pointwise(spread, second.bias.repeat_interleave(16)),
        nn.PixelShuffle(4),
    ]


def _pointwise(matrix: Tensor, bias: Tensor) -> nn.Conv2d:
    conv = nn.Conv2d(matrix.shape[1], matrix.shape[0], 1, device='meta')
    conv.weight, conv.bias = nn.Parameter(matrix[:, :, None, None].contiguous()), nn.Parameter(bias)
    return conv
