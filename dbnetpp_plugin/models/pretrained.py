"""A backbone's first weights."""

from typing import Any

from mmengine.runner.checkpoint import CheckpointLoader
from torch import nn


def load_pretrained(backbone: nn.Module, init_cfg: dict[str, Any], name: str) -> None:
    """Refuse the weights of another network, of which MMEngine would only warn."""
    source, prefix = init_cfg['checkpoint'], (init_cfg.get('prefix') or '').rstrip('.')
    checkpoint = CheckpointLoader.load_checkpoint(source, map_location='cpu')
    weights = {
        key.removeprefix('module.').removeprefix(f'{prefix}.'): value
        for key, value in checkpoint.get('state_dict', checkpoint).items()
    }
    own = backbone.state_dict()
    # Classifiers have no offsets, which start at zero.
    needed = [key for key in own if 'conv_offset' not in key and 'num_batches_tracked' not in key]
    if wrong := [k for k in needed if k not in weights or weights[k].shape != own[k].shape]:
        raise ValueError(
            f'{source} does not fit {name}. '
            f'Keys that are missing or of another shape: {", ".join(wrong)}'
        )
    backbone.load_state_dict({key: weights.get(key, value) for key, value in own.items()})
