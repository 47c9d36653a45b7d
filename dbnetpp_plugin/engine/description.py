"""A model's `ModelInfo`, from its built parts and a config that is trusted."""

from dataclasses import fields
from typing import Any

import numpy as np
from mmcv.transforms import LoadAnnotations, LoadImageFromFile
from mmengine.registry import DefaultScope
from mmocr.registry import TRANSFORMS

from ..config_search import configs_of_type, dataset_configs
from ..datasets.image_loading import ResizeForTest
from ..datasets.named_settings import complete_pipeline
from ..formats.mmocr_json import class_names
from ..geometry.decoding import Decoder
from ..geometry.layout import MapLayout
from ..images.resizing import Scaling
from ..model_info import ModelInfo
from .shared_settings import test_resize

_NO_LIMIT = 16_384


def describe(
    head: Any, scaling: Scaling, evaluator: Any, metainfo: Any, calibrated: float | None
) -> ModelInfo:
    """A threshold that the `evaluator`'s config states wins over the `calibrated` one."""
    postprocessor, layout = head.postprocessor, getattr(head, 'layout', MapLayout())
    decoder = getattr(postprocessor, 'decoder', None) or _mmocr_decoder(postprocessor)
    stated = next(configs_of_type(evaluator, 'TextDetMetric'), {}).get('score_thr')
    score_thr = next(each for each in (stated, calibrated, ModelInfo.score_thr) if each is not None)
    count = layout.num_classes
    return ModelInfo(
        scaling,
        max(score_thr, decoder.min_text_score),
        decoder,
        layout,
        tuple(class_names(metainfo, count)[:count]) if count > 1 else ModelInfo.classes,
        lines=getattr(head, 'line_branch', None) is not None,
        unit=getattr(postprocessor, 'unit', ModelInfo.unit),
    )


def scaling_of(config: Any) -> Scaling:
    """That of the test pipeline. Other transforms than ours are measured, whatever their names."""
    datasets = dataset_configs(config.get('test_dataloader'), 'pipeline')
    if not datasets:
        return Scaling(passes='large')
    steps = complete_pipeline(datasets[0]['pipeline'], dict(resize=test_resize(config)))
    with DefaultScope.overwrite_default_scope('mmocr'):
        transforms = [TRANSFORMS.build(step) if isinstance(step, dict) else step for step in steps]
    if ours := [each for each in transforms if isinstance(each, ResizeForTest)]:
        return ours[0].scaling
    others = [t for t in transforms[1:-1] if not isinstance(t, LoadImageFromFile | LoadAnnotations)]
    if (scale := _measured_scale(others, 256, 256)) is None:
        return Scaling(_NO_LIMIT, _NO_LIMIT, max_scale=1)
    long_side = round(1024 * (_measured_scale(others, 32, 1024) or 1))
    max_scale = config.get('max_zoom', Scaling.max_scale)
    return Scaling(max(32, round(256 * scale)), long_side, max_scale, 'large')


def _measured_scale(transforms: list[Any], height: int, width: int) -> float | None:
    size = (height, width)
    results: dict[str, Any] = dict(
        img=np.zeros((*size, 3), np.uint8), img_shape=size, ori_shape=size
    )
    for transform in transforms:
        results = transform(results)
    return float(np.ravel(results['scale_factor'])[0]) if 'scale_factor' in results else None


def _mmocr_decoder(postprocessor: Any) -> Decoder:
    names = {field.name for field in fields(Decoder)} - {'epsilon_ratio'}
    stated = {name: getattr(postprocessor, name) for name in names if hasattr(postprocessor, name)}
    return Decoder(quads=getattr(postprocessor, 'text_repr_type', None) == 'quad', **stated)
