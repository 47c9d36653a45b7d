"""Finding components in a config, however deep they lie."""

from collections.abc import Iterator
from typing import Any


def configs_of_type(config: Any, kind: str) -> Iterator[dict[str, Any]]:
    if isinstance(config, dict):
        if config.get('type') == kind:
            yield config
        config = list(config.values())
    for part in config if isinstance(config, list | tuple) else ():
        yield from configs_of_type(part, kind)


def dataset_configs(config: Any, key: str = 'ann_file') -> list[dict[str, Any]]:
    """Those that set `key`, within a loader's or a data set wrapper's config."""
    if not isinstance(config, dict):
        return []
    if config.get(key) is not None:
        return [config]
    parts = config.get('datasets') or [config.get('dataset')]
    return [leaf for part in parts for leaf in dataset_configs(part, key)]
