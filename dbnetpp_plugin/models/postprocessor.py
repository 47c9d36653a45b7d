"""From the head's maps to a sample's predicted instances."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
import torch
from mmengine.structures import InstanceData
from mmocr.models.textdet.postprocessors import BaseTextDetPostProcessor
from mmocr.registry import MODELS
from mmocr.structures import TextDetDataSample
from torch import Tensor

from ..geometry.decoding import Decoder
from ..geometry.instances import Instances
from ..geometry.layout import MapLayout
from ..geometry.polygons import rescale_all
from ..geometry.ribbon_decoding import Maps, decode
from ..geometry.text_lines import arrange
from ..images.resizing import Scaling
from ..inference.passes import find_text
from ..inference.tiling import Predict
from ..model_info import ModelInfo
from .networks import cropped


@MODELS.register_module()
class DBPlusPostprocessor(BaseTextDetPostProcessor):
    """MMOCR's `DBPostprocessor`, with its arguments.

    Args:
        unclip_ratio: A number dilates by the paper's rule. By default each instance gets the
            dilation that undoes the labels' shrinking by `shrink_ratio`.
        epsilon_ratio: The tolerance for simplifying a bent kernel, as a share of its perimeter.
            By default it follows the text's height.
        max_candidates: Keep only this many, the best scored; by default all.
        decode_from: 'prob' finds regions in P, and 'binary' in B, which also runs the threshold
            branch. Scores always come from P, as B is near 1 on any region.
        num_classes, nesting_levels: With several maps, predictions carry `labels` and `levels`.
        lines: Whether the head has a line branch; it sets this itself.
        unit: With a line branch, whether to predict each 'word' or each 'line'.
    """

    def __init__(
        self,
        text_repr_type: str = 'poly',
        rescale_fields: Sequence[str] | None = ('polygons',),
        mask_thr: float = Decoder.mask_thr,
        min_text_score: float = Decoder.min_text_score,
        min_text_width: float = Decoder.min_text_width,
        unclip_ratio: float | None = None,
        epsilon_ratio: float | None = None,
        max_candidates: int | None = None,
        decode_from: str = 'prob',
        shrink_ratio: float = Decoder.shrink_ratio,
        num_classes: int = 1,
        nesting_levels: int = 1,
        lines: bool = False,
        unit: str = 'word',
        **kwargs: Any,
    ) -> None:
        if text_repr_type not in ('poly', 'quad'):
            raise ValueError(f"text_repr_type must be 'poly' or 'quad', got {text_repr_type!r}")
        if decode_from not in ('prob', 'binary'):
            raise ValueError(f"decode_from must be 'prob' or 'binary', got {decode_from!r}")
        if lines and decode_from == 'binary':
            raise ValueError("A model with a line branch cannot use decode_from='binary'")
        super().__init__(text_repr_type, list(rescale_fields or ()), **kwargs)
        self.max_candidates = max_candidates
        self.decode_from = decode_from
        self.layout = MapLayout(num_classes, nesting_levels)
        self.decoder = Decoder(
            quads=text_repr_type == 'quad',
            mask_thr=mask_thr,
            min_text_score=min_text_score,
            min_text_width=min_text_width,
            unclip_ratio=unclip_ratio,
            epsilon_ratio=epsilon_ratio,
            shrink_ratio=shrink_ratio,
        )
        self.unit = unit
        self._info = ModelInfo(decoder=self.decoder, layout=self.layout, lines=lines, unit=unit)

    def get_text_instances(
        self, prob_map: Tensor | Sequence[Tensor], data_sample: TextDetDataSample
    ) -> TextDetDataSample:
        """Decode one image's P, its [B, P], or its outputs with a line branch."""
        if isinstance(prob_map, Tensor) and self.decode_from == 'binary':
            raise ValueError("decode_from='binary' needs B, which only DBPlusHead passes on")
        tensors = [prob_map] if isinstance(prob_map, Tensor) else prob_map
        maps = [
            tensor.reshape(-1, *tensor.shape[-2:]).detach().float().cpu().numpy()
            for tensor in cropped(tensors, *_unpadded_size(data_sample, tensors[0]))
        ]
        if len(maps[0]) != self.layout.count:
            raise ValueError(
                f'There are {len(maps[0])} maps, but the postprocessor has {self.layout}'
            )
        with _naming_divergence(data_sample):
            has_lines = self._info.lines
            found = (
                decode(self.decoder, Maps.of(maps))
                if has_lines
                else self.decoder(maps[-1], maps[0])
            )
        return self._store(found, maps[0].shape[:0:-1], data_sample)

    def find_text(
        self, predict: Predict, image: np.ndarray, scaling: Scaling, sample: TextDetDataSample
    ) -> TextDetDataSample:
        """All of `detect`'s passes over a BGR image in its original size."""
        with _naming_divergence(sample):
            info = replace(self._info, scaling=scaling)
            found = find_text(predict, info, cv2.cvtColor(image, cv2.COLOR_BGR2RGB))
        return self._store(found, image.shape[1::-1], sample)

    def _store(
        self, found: Instances, size: tuple[int, int], data_sample: TextDetDataSample
    ) -> TextDetDataSample:
        if self._info.lines:
            found = arrange(found, size).of(self.unit)
        found = found.take(np.argsort(-found.scores, kind='stable')[: self.max_candidates])
        instances = data_sample.pred_instances = InstanceData(
            polygons=[outline.ravel() for outline in found.outlines],
            scores=torch.from_numpy(found.scores),
        )
        if self.layout.count > 1:
            levels, labels = self.layout.levels_and_labels(found.maps)
            instances.levels, instances.labels = torch.from_numpy(levels), torch.from_numpy(labels)
            data_sample.set_metainfo(dict(num_classes=self.layout.num_classes))
        return data_sample

    def rescale(
        self, results: TextDetDataSample, scale_factor: Sequence[float]
    ) -> TextDetDataSample:
        """Into the original image, whose bounds rounding must not overstep."""
        limit = results.get('ori_shape', (np.inf, np.inf))[1::-1]
        for field in self.rescale_fields:
            outlines = rescale_all(results.pred_instances[field], scale_factor[:2], limit)
            results.pred_instances[field] = [outline.ravel() for outline in outlines]
        return results


def _unpadded_size(sample: TextDetDataSample, padded: Tensor) -> Sequence[int]:
    # The Pad transform counts its padding into `img_shape`.
    if 'ori_shape' in sample and 'scale_factor' in sample:
        scales = sample.scale_factor[1::-1]
        return [round(side * scale) for side, scale in zip(sample.ori_shape, scales, strict=False)]
    return sample.get('img_shape', padded.shape[-2:])[:2]


@contextmanager
def _naming_divergence(sample: TextDetDataSample) -> Iterator[None]:
    try:
        yield
    except FloatingPointError:
        raise ValueError(
            f'The predicted map of {sample.get("img_path", "an image")} holds NaN. '
            'The weights have probably diverged in training.'
        ) from None
