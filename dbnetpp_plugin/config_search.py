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
