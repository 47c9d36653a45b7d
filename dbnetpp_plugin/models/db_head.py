"""The head that predicts the probability map P, the threshold map T and the binary map B."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmengine.logging import print_log
from mmocr.models.textdet import DBHead
from mmocr.registry import MODELS
from mmocr.structures import TextDetDataSample
from torch import Tensor, nn

from ..geometry.layout import MapLayout
from ..ops.binarization import binary_logits, fit_to_input
from .line_branch import LineBranch

Samples = Sequence[TextDetDataSample]
Size = Sequence[int]

# From 0, the last layer learns only to push the background down, and text stalls at P = 0.5.
_BACKGROUND_LOGIT = -2


@MODELS.register_module()
class DBPlusHead(DBHead):
    """MMOCR's `DBHead`, with its arguments, parameters and modes, safe in half precision.

    Args:
        num_classes, nesting_levels: It predicts a map for each class at each level, and passes
            both on to its loss and postprocessor. Several maps are (N, maps, H, W).
        lines: Whether to add a `LineBranch`, which its loss and postprocessor are told too.
    """

    def __init__(
        self,
        in_channels: int,
        with_bias: bool = False,
        num_classes: int = 1,
        nesting_levels: int = 1,
        lines: bool = False,
        **kwargs: Any,
    ) -> None:
        layout = MapLayout(num_classes, nesting_levels)
        kwargs.setdefault('module_loss', dict(type='DBPlusLoss'))
        kwargs.setdefault('postprocessor', dict(type='DBPlusPostprocessor', text_repr_type='quad'))
        loss, postprocessor = kwargs['module_loss'] or {}, kwargs['postprocessor'] or {}
        # Decoding undoes the labels' shrinking, so it needs their ratio.
        if postprocessor.get('type') == 'DBPlusPostprocessor' and 'shrink_ratio' in loss:
            kwargs['postprocessor'] = {'shrink_ratio': loss['shrink_ratio'], **postprocessor}
        for part in ('module_loss', 'postprocessor'):
            kwargs[part] = kwargs[part] and _with_layout(kwargs[part], layout)
        if lines:
            kwargs['module_loss'] = (
                _with_lines(kwargs['module_loss'], 'DBPlusLoss') if loss else None
            )
            kwargs['postprocessor'] = _with_lines(kwargs['postprocessor'], 'DBPlusPostprocessor')
        super().__init__(in_channels, with_bias, **kwargs)
        self.layout = layout
        self.line_branch = LineBranch(in_channels) if lines else None
        for branch, logit in ((self.binarize, _BACKGROUND_LOGIT), (self.threshold, 0)):
            if layout.count > 1:
                branch[6] = nn.ConvTranspose2d(in_channels // 4, layout.count, 2, 2)
            _start_smooth(branch, logit)

    def widen(self, weights: dict[str, Tensor]) -> bool:
        """Make one-map weights fit: each class starts as that map, inner text faint.

        A line branch that they lack altogether starts afresh.
        """
        if self.line_branch is not None and not any('line_branch.' in key for key in weights):
            print_log('The checkpoint has no line branch, so that starts untrained', 'current')
            for key in [key for key in weights if key.endswith('binarize.6.bias')]:
                prefix = key.removesuffix('binarize.6.bias') + 'line_branch.'
                weights.update(self.line_branch.state_dict(prefix=prefix))
        biases = [key for key in weights if key.endswith(('binarize.6.bias', 'threshold.6.bias'))]
        if self.layout.count == 1 or {len(weights[key]) for key in biases} != {1}:
            return False
        for key in biases:
            weight = key.removesuffix('bias') + 'weight'
            weights[weight] = weights[weight].repeat(1, self.layout.count, 1, 1)
            weights[key] = weights[key].repeat(self.layout.count)
            if 'binarize' in key:
                weights[key][self.layout.num_classes :] += _BACKGROUND_LOGIT
        return True

    def _load_from_state_dict(self, weights: dict[str, Tensor], prefix: str, *rest: Any) -> None:
        """A head without the line branch passes over that of a checkpoint, and nothing else."""
        spare = [key for key in weights if key.startswith(f'{prefix}line_branch.')]
        if spare and self.line_branch is None:
            print_log("The checkpoint's line branch is left out, as the config has none", 'current')
            weights = {key: value for key, value in weights.items() if key not in spare}
        super()._load_from_state_dict(weights, prefix, *rest)

    def forward(
        self, img: Tensor, data_samples: Samples | None = None, mode: str = 'predict'
    ) -> Tensor | tuple[Tensor, ...]:
        """Return (N, H, W) maps: P for 'predict', (P's logits, T, B) for 'loss', all for 'both'.

        The line branch's outputs follow B.
        """
        if mode not in ('predict', 'loss', 'both'):
            raise ValueError(f"mode must be 'predict', 'loss' or 'both', got {mode!r}")
        size = data_samples[0].get('batch_input_shape') if data_samples else None
        if mode == 'predict':
            return self.probability(img, size).squeeze(1)
        maps = self.training_maps(img, size)
        return maps if mode == 'loss' else (*maps, maps[0].sigmoid())

    def probability(self, features: Tensor, size: Size | None) -> Tensor:
        """P, (N, maps, H, W) even for one map."""
        return fit_to_input(_run_branch(self.binarize, features), size).sigmoid()

    def outputs(self, features: Tensor, size: Size | None) -> tuple[Tensor, ...]:
        """P, and then the line branch's probability map and geometry, if there is one."""
        if self.line_branch is None:
            return (self.probability(features, size),)
        line_logits, geometry = self.line_branch(features)
        return self.probability(features, size), line_logits.sigmoid(), geometry

    def training_maps(self, features: Tensor, size: Size | None) -> tuple[Tensor, ...]:
        """P's logits, T, B and the line branch's outputs, for an input of that height and width."""
        logits = fit_to_input(_run_branch(self.binarize, features), size).squeeze(1)
        threshold = fit_to_input(_run_branch(self.threshold, features), size).squeeze(1).sigmoid()
        maps = logits, threshold, binary_logits(logits.sigmoid(), threshold).sigmoid()
        if self.line_branch is None:
            return maps
        line_logits, geometry = self.line_branch(features)
        return *maps, line_logits.squeeze(1), geometry

    def predict(self, x: Tensor, batch_data_samples: Samples) -> Samples:
        if self.decodes_binary_map:
            return self._decode(self(x, batch_data_samples, 'both'), batch_data_samples)
        if self.line_branch is not None:
            return self.postprocessor([*self.outputs(x, None)], batch_data_samples)
        return super().predict(x, batch_data_samples)

    def loss_and_predict(
        self, x: Tensor, batch_data_samples: Samples
    ) -> tuple[dict[str, Tensor], Samples]:
        maps = self(x, batch_data_samples, 'both')
        losses = self.module_loss(maps[:-1], batch_data_samples)
        return losses, self._decode(maps, batch_data_samples)

    @property
    def decodes_binary_map(self) -> bool:
        return getattr(self.postprocessor, 'decode_from', None) == 'binary'

    def _decode(self, maps: Sequence[Tensor], samples: Samples) -> Samples:
        binary, prob = maps[2], maps[-1]
        if self.line_branch is not None:
            return self.postprocessor([prob, maps[3].sigmoid(), maps[4]], samples)
        return self.postprocessor([binary, prob] if self.decodes_binary_map else prob, samples)


def _with_layout(config: dict[str, Any], layout: MapLayout) -> dict[str, Any]:
    """The config of a loss or postprocessor, for the head's maps."""
    for name, value in vars(layout).items():
        if config.get(name, value) != value:
            raise ValueError(
                f'DBPlusHead has {name}={value}, but {config["type"]} has {name}={config[name]}'
            )
    if layout.count > 1 and config['type'] in ('DBModuleLoss', 'DBPostprocessor'):
        raise ValueError(f'{config["type"]} takes one map, but DBPlusHead has {layout}')
    return {**config, **vars(layout)} if layout.count > 1 else config


def _with_lines(config: dict[str, Any], kind: str) -> dict[str, Any]:
    if config['type'] != kind:
        raise ValueError(f'lines=True needs {kind}, got {config["type"]}')
    return {**config, 'lines': True}


@torch.no_grad()
def _start_smooth(branch: Any, logit: float) -> None:
    """Start at a nearly flat map, without the checkerboard of transposed convolutions.

    Mining hard negatives would flatten a noisy first map, and learn nothing for hundreds of steps.
    """
    first, last = branch[3], branch[6]
    last.weight.normal_(std=0.01)
    last.bias.fill_(logit)
    for weight in (first.weight, last.weight):
        weight.copy_(weight[:, :, :1, :1].clone())


def _run_branch(branch: Any, features: Tensor) -> Tensor:
    """A branch's logits, (N, maps, 4·H, 4·W), at least in fp32.

    Its 2×2 transposed convolutions do not overlap, so each is a 1×1 convolution with four
    times the outputs. Only the final map's pixels are put in order.
    """
    conv, norm, relu, first, second_norm, second_relu, second = list(branch)[:7]
    batch, _, height, width = features.shape
    hidden = _children_side_by_side(first, relu(norm(conv(features))), first.bias.repeat(4))
    logits = _children_side_by_side(second, second_relu(second_norm(hidden)), None)
    logits = logits.reshape(batch, -1, height, width, 2, 2, 2, 2).permute(0, 1, 2, 4, 6, 3, 5, 7)
    logits = logits.reshape(batch, -1, 4 * height, 4 * width)
    # Added in half precision, the bias would round away the differences that rank hard negatives.
    return logits.to(torch.promote_types(logits.dtype, torch.float32)) + second.bias[:, None, None]


def _children_side_by_side(upsample: Any, x: Tensor, bias: Tensor | None) -> Tensor:
    """Apply a 2×2 transposed convolution, laying each pixel's four outputs in a row."""
    weight = upsample.weight.permute(2, 3, 1, 0).flatten(0, 2)[:, :, None, None]
    out = F.conv2d(x, weight, bias).permute(0, 2, 3, 1)
    return out.reshape(*out.shape[:2], -1, upsample.out_channels).permute(0, 3, 1, 2)
