"""The optional branch for lines, for the sizes of words and lines, and for reading directions."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..geometry.ribbon_labels import STRIDE

_WIDTH = 32
# Background, and the logarithms of a typical thickness and offset, for words and for lines.
_FIRST_OUTPUTS = [-2.0] * STRIDE**2 + [math.log(20), math.log(6)] * 2 + [0.0, 0.0]


class LineBranch(nn.Module):
    """The neck's output, (N, C, H, W), to the line map's logits and the geometry.

    The logits are (N, 1, 4·H, 4·W). The geometry is (N, 6, H, W): the natural logarithms of a
    word's thickness and offset in pixels, the same of a line, and the reading direction's x and y.
    """

    def __init__(self, in_channels: int) -> None:
        super().__init__()
        self.hidden = nn.Sequential(
            *_layer(in_channels, kernel_size=1), *_layer(_WIDTH, 3), *_layer(_WIDTH, 1)
        )
        self.out = nn.Conv2d(_WIDTH, len(_FIRST_OUTPUTS), 1, bias=False)
        self.bias = nn.Parameter(torch.tensor(_FIRST_OUTPUTS))
        with torch.no_grad():
            # A cell's pixels start alike, as mining would spend long on flattening a noisy map.
            self.out.weight.normal_(std=0.01)
            self.out.weight[: STRIDE**2] = self.out.weight[:1].clone()

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        # Added in half precision, the bias would round the sizes.
        out = self.out(self.hidden(features)).float() + self.bias[:, None, None]
        return F.pixel_shuffle(out[:, : STRIDE**2], STRIDE), out[:, STRIDE**2 :]


def _layer(in_channels: int, kernel_size: int) -> list[nn.Module]:
    conv = nn.Conv2d(in_channels, _WIDTH, kernel_size, padding=kernel_size // 2, bias=False)
    return [conv, nn.BatchNorm2d(_WIDTH), nn.ReLU(inplace=True)]
