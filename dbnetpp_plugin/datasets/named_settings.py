"""Passing a data set's named settings to the transforms that take them."""

from collections.abc import Mapping, Sequence
from typing import Any

from .image_loading import UNSCALED

# The transform that each name configures.
_TRANSFORMS = dict(crop='RandomTextCrop', resize='ResizeForTest')


def complete_pipeline(pipeline: Sequence[Any], settings: Mapping[str, Any]) -> list[Any]:
    """A copy with the settings `crop` and `resize` filled in. A step's own values win."""
    defaults = {kind: settings.get(name) or {} for name, kind in _TRANSFORMS.items()}
    steps = [
        {**defaults.get(step['type'], {}), **step} if isinstance(step, Mapping) else step
        for step in pipeline
    ]
    by_type = {step['type']: step for step in steps if isinstance(step, Mapping)}
    if 'ResizeForTest' in by_type and 'meta_keys' in by_type.get('PackTextDetInputs', ()):
        pack = by_type['PackTextDetInputs']
        pack['meta_keys'] = (*pack['meta_keys'], UNSCALED)  # type: ignore[index]
    return steps
