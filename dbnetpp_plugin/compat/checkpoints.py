"""Make MMEngine load checkpoints without running code, and add names for them.

It can go when MMEngine does both by itself.
"""

from pathlib import Path
from typing import Any
from urllib.parse import urlparse

import torch
from mmengine.runner import checkpoint as upstream

from .. import bundled
from ..extras import needing
from .safe_load import load_safely


@upstream.CheckpointLoader.register_scheme('', force=True)
def load_from_local(filename: str, map_location: Any = None) -> dict[str, Any]:
    return load_safely(filename, map_location)


@upstream.CheckpointLoader.register_scheme('hf://', force=True)
def load_from_huggingface(name: str, map_location: Any = None) -> dict[str, Any]:
    """Load the `model.safetensors` of `hf://OWNER/REPOSITORY`."""
    with needing('train', name):
        from huggingface_hub import hf_hub_download

    try:
        path = hf_hub_download(name.removeprefix('hf://'), 'model.safetensors')
    except Exception as error:  # The hub's errors share no base across its versions.
        raise OSError(
            f'Cannot fetch {name} from Hugging Face: {error}\nTo use a local file instead, add '
            '--cfg-options model.backbone.init_cfg.checkpoint=FILE'
        ) from None
    return load_safely(path, map_location)


@upstream.CheckpointLoader.register_scheme('dbnetpp://', force=True)
def load_bundled(name: str, map_location: Any = None) -> dict[str, Any]:
    if name != bundled.NAME:
        raise ValueError(f'There is no model {name}; the bundled one is {bundled.NAME}')
    return load_safely(bundled.WEIGHTS, map_location)


def _load_url(
    url: str, model_dir: str | None = None, map_location: Any = None, progress: bool = True
) -> dict[str, Any]:
    """Download into PyTorch's own cache; its `load_url` would unpickle anything."""
    path = Path(
        model_dir or Path(torch.hub.get_dir(), 'checkpoints'), Path(urlparse(url).path).name
    )
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        torch.hub.download_url_to_file(url, str(path), progress=progress)
    return load_safely(path, map_location)


# `https://`, `torchvision://` and `open-mmlab://` all end here.
upstream.load_url = _load_url
