"""A detector and its settings, from a checkpoint alone."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from mmengine import Config, DefaultScope
from mmengine.runner.checkpoint import CheckpointLoader
from mmocr.registry import MODELS

from ..compat.safe_load import meta_of
from ..config_search import configs_of_type
from ..datasets.formats.mmocr_json import class_names
from ..evaluation.metric import SCORE_THR
from .settings import Settings
from .stored_config import model_to_build, read_sections


class Loaded(NamedTuple):
    detector: Any
    settings: Settings
    meta: dict[str, Any]


def load_checkpoint(name: str | Path, config: Path | None = None) -> Loaded:
    """`config` is a file of the user's own, to take the place of the stored one."""
    checkpoint = CheckpointLoader.load_checkpoint(str(name), 'cpu', logger='silent')
    try:
        meta = meta_of(checkpoint)
        text = Config.fromfile(config).pretty_text if config else _stored_text(checkpoint, meta)
        sections = read_sections(text)
        with DefaultScope.overwrite_default_scope('mmocr'):
            detector = MODELS.build(model_to_build(sections['model']))
        weights = checkpoint.get('state_dict', checkpoint)
        detector.load_state_dict({k.removeprefix('module.'): v for k, v in weights.items()})
        metainfo = dict(category=(meta.get('dataset_meta') or {}).get('category', []))
        settings = _settings(sections, detector.det_head, metainfo, meta.get(SCORE_THR))
    except Exception as error:  # A constructor can raise anything at a stranger's arguments.
        raise ValueError(f'{name} cannot be used: {error}') from None
    kept = {'cfg': text, 'dataset_meta': metainfo, SCORE_THR: meta.get(SCORE_THR)}
    return Loaded(detector.eval(), settings, kept)


def _stored_text(checkpoint: dict[str, Any], meta: dict[str, Any]) -> str:
    running = checkpoint.get('message_hub', {}).get('runtime_info', {})
    if text := meta.get('cfg') or running.get('cfg'):
        return text
    raise ValueError(
        'it stores no config. Add one with: dbnetpp export CKPT model.safetensors --config CONFIG'
    )


def _settings(
    sections: dict[str, Any], head: Any, metainfo: dict[str, Any], calibrated: float | None
) -> Settings:
    resize = next(configs_of_type(sections.get('test_dataloader'), 'Resize'), {})
    metric = next(configs_of_type(sections.get('test_evaluator'), 'TextDetMetric'), {})
    sides = np.ravel(resize.get('scale') or (Settings.long_side, Settings.short_side)).tolist()
    thresholds = (metric.get('score_thr'), calibrated, Settings.score_thr)
    score_thr = next(threshold for threshold in thresholds if threshold is not None)
    decoder, count = head.postprocessor.decoder, head.layout.num_classes
    return Settings(
        short_side=min(sides),
        long_side=max(sides),
        max_zoom=sections.get('max_zoom', Settings.max_zoom),
        score_thr=max(score_thr, decoder.min_text_score),
        decoder=decoder,
        layout=head.layout,
        classes=tuple(class_names(metainfo, count)[:count]) if count > 1 else Settings.classes,
    )
