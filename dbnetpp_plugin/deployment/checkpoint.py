"""A detector and its description, from a checkpoint."""

from pathlib import Path
from typing import Any, NamedTuple

from mmengine import Config, DefaultScope
from mmengine.runner.checkpoint import CheckpointLoader
from mmocr.registry import MODELS

from ..compat.safe_load import meta_of
from ..engine.description import describe, scaling_of
from ..model_info import META_KEY, ModelInfo
from .stored_config import model_to_build, read_sections, stated_scaling


class Loaded(NamedTuple):
    detector: Any
    info: ModelInfo
    meta: dict[str, Any]


def load_checkpoint(name: str | Path, config: Path | None = None) -> Loaded:
    """`config` is a file of the user's own, which is run, and takes the place of the stored one."""
    checkpoint = CheckpointLoader.load_checkpoint(str(name), 'cpu', logger='silent')
    try:
        meta = meta_of(checkpoint)
        stored = ModelInfo.from_json(meta[META_KEY]) if META_KEY in meta else None
        if config:
            sections = Config.fromfile(config)
            model = model_to_build(sections.model.to_dict(), trusted=True)
        else:
            sections = read_sections(_stored_text(checkpoint, meta))
            model = model_to_build(sections['model'], trusted=False)
        # The rest of a config names the user's folders, and an export is made to be shared.
        text = f'model = {model!r}'
        with DefaultScope.overwrite_default_scope('mmocr'):
            detector = MODELS.build(model)
        weights = checkpoint.get('state_dict', checkpoint)
        detector.load_state_dict({k.removeprefix('module.'): v for k, v in weights.items()})
        metainfo = dict(category=(meta.get('dataset_meta') or {}).get('category', []))
        if (info := stored) is None or config:
            scaling = scaling_of(sections) if config else stated_scaling(sections, str(name))
            evaluator, calibrated = (
                sections.get('test_evaluator'),
                getattr(stored, 'score_thr', None),
            )
            info = describe(detector.det_head, scaling, evaluator, metainfo, calibrated)
    except Exception as error:  # A constructor can raise anything at a stranger's arguments.
        raise ValueError(f'{name} cannot be used: {error}') from None
    kept = {'cfg': text, 'dataset_meta': metainfo, META_KEY: info.to_json()}
    return Loaded(detector.eval(), info, kept)


def _stored_text(checkpoint: dict[str, Any], meta: dict[str, Any]) -> str:
    running = checkpoint.get('message_hub', {}).get('runtime_info', {})
    if text := meta.get('cfg') or running.get('cfg'):
        return text
    raise ValueError('it stores no config. Name one with --config')
