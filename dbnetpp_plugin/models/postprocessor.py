"""From the head's maps to a sample's predicted instances."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from mmengine.structures import InstanceData
from mmocr.models.textdet.postprocessors import BaseTextDetPostProcessor
from mmocr.registry import MODELS
from mmocr.structures import TextDetDataSample
from torch import Tensor

from ..geometry.decoding import Decoder


@MODELS.register_module()
class DBPlusPostprocessor(BaseTextDetPostProcessor):
    """MMOCR's `DBPostprocessor`, with its arguments.

    Args:
        max_candidates: Keep only this many, the best scored; by default all.
        decode_from: 'prob' finds regions in P, and 'binary' in B, which also runs the threshold
            branch. Scores always come from P, as B is near 1 on any region.
    """

    def __init__(
        self,
        text_repr_type: str = 'poly',
        rescale_fields: Sequence[str] | None = ('polygons',),
        mask_thr: float = 0.3,
        min_text_score: float = 0.3,
        min_text_width: float = 5,
        unclip_ratio: float = 1.5,
        epsilon_ratio: float = 0.002,
        max_candidates: int | None = None,
        decode_from: str = 'prob',
        **kwargs: Any,
    ) -> None:
        if text_repr_type not in ('poly', 'quad'):
            raise ValueError(f"text_repr_type must be 'poly' or 'quad', got {text_repr_type!r}")
        if decode_from not in ('prob', 'binary'):
            raise ValueError(f"decode_from must be 'prob' or 'binary', got {decode_from!r}")
        super().__init__(text_repr_type, list(rescale_fields or ()), **kwargs)
        self.max_candidates = max_candidates
        self.decode_from = decode_from
        self.decoder = Decoder(
            quads=text_repr_type == 'quad',
            mask_thr=mask_thr,
            min_text_score=min_text_score,
            min_text_width=min_text_width,
            unclip_ratio=unclip_ratio,
            epsilon_ratio=epsilon_ratio,
        )

    def get_text_instances(
        self, prob_map: Tensor | Sequence[Tensor], data_sample: TextDetDataSample
    ) -> TextDetDataSample:
        """Decode one image's P, or its [B, P], each (H, W)."""
        if isinstance(prob_map, Tensor) and self.decode_from == 'binary':
            raise ValueError("decode_from='binary' needs B, which only DBPlusHead passes on")
        height, width = _unpadded_size(data_sample)
        maps = [
            tensor[:height, :width].detach().float().cpu().numpy()
            for tensor in ([prob_map] if isinstance(prob_map, Tensor) else prob_map)
        ]
        if any(np.isnan(values.max()) for values in maps):
            raise ValueError(
                f'The predicted map of {data_sample.get("img_path", "an image")} holds NaN. '
                'The weights have probably diverged in training.'
            )
        found = sorted(self.decoder(maps[0], maps[-1]), key=lambda instance: -instance[1])
        found = found[: self.max_candidates]
        data_sample.pred_instances = InstanceData(
            polygons=[outline.flatten() for outline, _ in found],
            scores=torch.tensor([score for _, score in found], dtype=torch.float32),
        )
        return data_sample


def _unpadded_size(sample: TextDetDataSample) -> Sequence[int | None]:
    # The Pad transform counts its padding into `img_shape`.
    if 'ori_shape' in sample and 'scale_factor' in sample:
        scales = sample.scale_factor[1::-1]
        return [round(side * scale) for side, scale in zip(sample.ori_shape, scales, strict=False)]
    return sample.get('img_shape', (None, None))[:2]
