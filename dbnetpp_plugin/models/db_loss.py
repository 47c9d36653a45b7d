"""The loss on P, T and B."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from mmocr.models.textdet.module_losses.base import BaseTextDetModuleLoss
from mmocr.registry import MODELS
from mmocr.structures import TextDetDataSample
from torch import Tensor, nn

from ..geometry.labels import (
    BORDER,
    BORDER_PEAK,
    COVERAGE,
    KERNEL,
    KERNEL_MASK,
    SMALLNESS,
    STEPS_PER_HALVING,
    LabelSettings,
)
from ..geometry.layout import MapLayout
from ..ops.binarization import balanced_bce, binary_logits, dice_loss
from .line_loss import geometry_losses, image_weights, line_targets
from .sample_labels import labels_of

Config = dict[str, Any]
Samples = Sequence[TextDetDataSample]

# MMOCR's versions of these read counts on the host, so `balanced_bce` runs in their place.
_BALANCED_BCE = ('MaskedBalancedBCEWithLogitsLoss', 'MaskedBalancedBCELoss')
_DEFAULT_PROB = dict(type='MaskedBalancedBCEWithLogitsLoss')
_DEFAULT_THR = dict(type='MaskedSmoothL1Loss', beta=0)
_DEFAULT_DB = dict(type='MaskedDiceLoss')


@MODELS.register_module()
class DBPlusLoss(BaseTextDetModuleLoss):
    """MMOCR's `DBModuleLoss`, with its arguments and by default its form, 5·BCE + Dice + 10·L1.

    The paper's form is `weight_prob=1, loss_db=dict(type='MaskedBalancedBCELoss')`.
    With `loss_thr=None` or `weight_thr=0`, T learns through B alone.

    Args:
        size_balance: A text's pixels weigh its area to the power of minus this. At 0 every pixel
            weighs the same, and at 1 every text does.
        gap_weight: A further factor for the pixels between neighbouring texts.
        images_a_term: Average the losses of groups of this many images, so that an image full
            of text does not drown one with a small word. By default the batch is one group.
        image_balance: To the same end, an image's pixels weigh its amount of text to the power
            of minus this. It compiles faster than many groups do.
        lines: Whether there are the line branch's two outputs to train too.
        num_classes, nesting_levels: With several maps, each has its own terms, and every
            (N, H, W) below is (N, maps, H, W).
    """

    def __init__(
        self,
        loss_prob: Config = _DEFAULT_PROB,
        loss_thr: Config | None = _DEFAULT_THR,
        loss_db: Config = _DEFAULT_DB,
        weight_prob: float = 5.0,
        weight_thr: float = 10.0,
        shrink_ratio: float = LabelSettings.shrink_ratio,
        thr_min: float = 0.3,
        thr_max: float = 0.7,
        min_sidelength: float = LabelSettings.min_sidelength,
        images_a_term: int | None = None,
        num_classes: int = 1,
        nesting_levels: int = 1,
        size_balance: float = 0,
        gap_weight: float = 1,
        image_balance: float = 0,
        lines: bool = False,
    ) -> None:
        super().__init__()
        if not (0 <= size_balance <= 1 and gap_weight > 0):
            raise ValueError(
                'size_balance must be from 0 to 1 and gap_weight above 0, '
                f'got {size_balance} and {gap_weight}'
            )
        if not 0 <= image_balance <= 1:
            raise ValueError(f'image_balance must be from 0 to 1, got {image_balance}')
        self.image_balance = image_balance
        self.size_balance = size_balance
        self.gap_weight = gap_weight
        self.loss_prob = _build_term(loss_prob)
        self.loss_thr = _build_term(loss_thr) if loss_thr and weight_thr else None
        self.loss_db = _build_term(loss_db)
        self.db_takes_logits = loss_db['type'] in _BALANCED_BCE
        self.weight_prob = weight_prob
        self.weight_thr = weight_thr
        self.images_a_term = images_a_term
        self.thr_min = thr_min
        self.thr_max = thr_max
        self.layout = MapLayout(num_classes, nesting_levels)
        self.label_settings = LabelSettings(shrink_ratio, min_sidelength, self.layout, lines)

    def forward(self, preds: Sequence[Tensor], data_samples: Samples) -> dict[str, Tensor]:
        """`preds` are P's logits, T and B, each (N, H, W), and any line branch's outputs."""
        labels = self.stack_labels(data_samples, preds[0].shape[-2:], preds[0].device)
        return self.compare(preds, labels)

    def get_targets(self, data_samples: Samples) -> tuple[Tensor, ...]:
        """The kernel, its mask, T's target and its mask, each (N, H, W); padding is masked."""
        shapes = [sample.get('batch_input_shape', sample.img_shape)[:2] for sample in data_samples]
        size = [max(sides) for sides in zip(*shapes, strict=True)]
        return self._targets(self.stack_labels(data_samples, size, torch.device('cpu')))

    def stack_labels(self, samples: Samples, size: Sequence[int], device: torch.device) -> Tensor:
        """uint8, (planes, N, H, W)."""
        padded = []
        for sample in samples:
            maps = labels_of(sample, self.label_settings).to(device)
            height, width = maps.shape[-2:]
            if height > size[0] or width > size[1]:
                raise ValueError(f'The labels are {height}×{width}, but the maps {tuple(size)}')
            margins = (0, size[1] - width, 0, size[0] - height)
            padded.append(F.pad(maps, margins) if any(margins) else maps)
        return torch.stack(padded, dim=1) if len(padded) > 1 else padded[0][:, None]

    def compare(self, preds: Sequence[Tensor], labels: Tensor) -> dict[str, Tensor]:
        """The losses as a function of tensors alone, in fp32."""
        if self.images_a_term is None and self.layout.count == 1:
            return self._terms(preds, labels)
        groups = zip(*(self._groups(maps, 0) for maps in preds), strict=True)
        terms = [self._terms(*pair) for pair in zip(groups, self._groups(labels, 1), strict=True)]
        return {name: torch.stack([term[name] for term in terms]).mean() for name in terms[0]}

    def _groups(self, maps: Tensor, axis: int) -> list[Tensor]:
        """`axis` is that of the images, which the maps' follows."""
        by_map = maps.unbind(axis + 1) if self.layout.count > 1 else [maps]
        size = self.images_a_term or maps.shape[axis]
        return [group for one in by_map for group in one.split(size, axis)]

    def _terms(self, preds: Sequence[Tensor], labels: Tensor) -> dict[str, Tensor]:
        kernel, kernel_mask, border, border_mask = self._targets(labels)
        weight: Tensor | float = 1
        if self.size_balance or self.gap_weight != 1 or self.image_balance:
            weight = self._pixel_weights(labels)
            if self.image_balance:
                weight = weight * image_weights(kernel * weight, self.image_balance)
            kernel_mask, border_mask = kernel_mask * weight, border_mask * weight
        logits, threshold, binary = (pred.float() for pred in preds[:3])
        # B's own logits keep the gradient that a saturated or half-precision B has lost.
        if self.db_takes_logits or preds[2].dtype != torch.float32:
            binary = binary_logits(logits.sigmoid(), threshold)
            binary = binary if self.db_takes_logits else binary.sigmoid()
        losses = dict(loss_prob=self.weight_prob * self.loss_prob(logits, kernel, kernel_mask))
        if self.loss_thr is not None:
            losses['loss_thr'] = self.weight_thr * self.loss_thr(threshold, border, border_mask)
        losses['loss_db'] = self.loss_db(binary, kernel, kernel_mask)
        if self.label_settings.lines:
            losses['loss_line'] = self._line_term(preds[3], labels, weight)
            losses.update(geometry_losses(preds[4], labels, self.image_balance))
        return losses

    def _line_term(self, logits: Tensor, labels: Tensor, weight: Tensor | float) -> Tensor:
        """The words' weights suit lines too: they stress small print and the gaps in it."""
        kernel, mask = line_targets(labels)
        cross_entropy = self.loss_prob(logits, kernel, mask * weight)
        return self.weight_prob * cross_entropy + dice_loss(logits.sigmoid(), kernel, mask * weight)

    def _targets(self, labels: Tensor) -> tuple[Tensor, ...]:
        border = labels[BORDER] * ((self.thr_max - self.thr_min) / BORDER_PEAK) + self.thr_min
        masks = (labels[KERNEL], labels[KERNEL_MASK], labels[COVERAGE] > 0)
        kernel, kernel_mask, border_mask = (mask.float() for mask in masks)
        return kernel, kernel_mask, border, border_mask

    def _pixel_weights(self, labels: Tensor) -> Tensor:
        """A text of the batch's typical size weighs 1, as the background does."""
        kernel, coverage = labels[KERNEL], labels[COVERAGE]
        halvings = labels[SMALLNESS] / STEPS_PER_HALVING
        # With these shares, each text counts once in the mean.
        shares = kernel * torch.exp2(halvings)
        typical = (shares * halvings).sum() / shares.sum().clamp(min=1)
        weight = torch.exp2(self.size_balance * (halvings - typical))
        weight = torch.where((coverage > 0) & (typical > 0), weight, 1)
        return torch.where((coverage > 1) & (kernel == 0), self.gap_weight * weight, weight)


def _build_term(config: Config) -> Callable[[Tensor, Tensor, Tensor], Tensor]:
    """A function of a prediction, its target, and a mask that may hold weights."""
    options = {key: value for key, value in config.items() if key != 'type'}
    if config['type'] in _BALANCED_BCE:
        if (reduction := options.pop('reduction', 'none')) != 'none':
            raise ValueError(f"Mining hard negatives needs reduction='none', got {reduction!r}")
        return partial(balanced_bce, **options)
    if config['type'] == _DEFAULT_DB['type']:
        return partial(dice_loss, **options)
    loss = MODELS.build(config)
    return loss if config == _DEFAULT_THR else _Unweighted(loss)


class _Unweighted(nn.Module):
    """MMOCR's other losses expect a mask of zeros and ones."""

    def __init__(self, loss: nn.Module) -> None:
        super().__init__()
        self.loss = loss

    def forward(self, pred: Tensor, target: Tensor, mask: Tensor) -> Tensor:
        return self.loss(pred, target, mask.sign())
