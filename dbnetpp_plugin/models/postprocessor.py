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
from ..geometry.labels import LabelSettings
from ..geometry.polygons import split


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
    """

    def __init__(
        self,
        text_repr_type: str = 'poly',
        rescale_fields: Sequence[str] | None = ('polygons',),
        mask_thr: float = 0.3,
        min_text_score: float = 0.3,
        min_text_width: float = 5,
        unclip_ratio: float | None = None,
        epsilon_ratio: float | None = None,
        max_candidates: int | None = None,
        decode_from: str = 'prob',
        shrink_ratio: float = LabelSettings.shrink_ratio,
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
            shrink_ratio=shrink_ratio,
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
        try:
            outlines, scores = self.decoder(maps[0], maps[-1])
        except FloatingPointError:
            raise ValueError(
                f'The predicted map of {data_sample.get("img_path", "an image")} holds NaN. '
                'The weights have probably diverged in training.'
            ) from None
        best = np.argsort(-scores, kind='stable')[: self.max_candidates]
        data_sample.pred_instances = InstanceData(
            polygons=[outlines[index].ravel() for index in best.tolist()],
            scores=torch.from_numpy(scores[best].astype(np.float32)),
        )
        return data_sample

    def rescale(
        self, results: TextDetDataSample, scale_factor: Sequence[float]
    ) -> TextDetDataSample:
        """Into the original image, whose bounds rounding must not overstep."""
        limit = results.get('ori_shape', (np.inf, np.inf))[1::-1]
        for field in self.rescale_fields:
            if polygons := results.pred_instances[field]:
                points = np.concatenate(polygons).reshape(-1, 2) / scale_factor[:2]
                flat = np.minimum(points, limit).astype(np.float32).ravel()
                ends = np.cumsum([len(polygon) for polygon in polygons])
                results.pred_instances[field] = split(flat, ends)
        return results


def _unpadded_size(sample: TextDetDataSample) -> Sequence[int | None]:
    # The Pad transform counts its padding into `img_shape`.
    if 'ori_shape' in sample and 'scale_factor' in sample:
        scales = sample.scale_factor[1::-1]
        return [round(side * scale) for side, scale in zip(sample.ori_shape, scales, strict=False)]
    return sample.get('img_shape', (None, None))[:2]
