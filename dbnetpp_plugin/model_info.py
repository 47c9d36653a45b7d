"""The versioned description that travels with a model's weights, in checkpoints and exports."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from .geometry.decoding import Decoder
from .geometry.layout import MapLayout
from .images.resizing import Scaling

# Where it is stored: in a checkpoint's `meta`, and in an ONNX file's metadata.
META_KEY, ONNX_KEY = 'model_info', 'dbnetpp'
UNITS = ('word', 'line')
_FORMAT = 2


@dataclass(frozen=True)
class ModelInfo:
    """All that detection needs to know of a model besides its network.

    Attributes:
        lines: Whether the model has a line branch.
        unit: What such a model reports by default.
    """

    scaling: Scaling = field(default_factory=Scaling)
    score_thr: float = 0.5
    decoder: Decoder = field(default_factory=Decoder)
    layout: MapLayout = field(default_factory=MapLayout)
    classes: tuple[str, ...] = ('text',)
    lines: bool = False
    unit: str = 'word'

    def __post_init__(self) -> None:
        if not 0 <= self.score_thr <= 1:
            raise ValueError(f'score_thr must be from 0 to 1, got {self.score_thr}')
        if self.unit not in UNITS:
            raise ValueError(f"unit must be 'word' or 'line', got {self.unit!r}")
        if self.unit == 'line' and not self.lines:
            raise ValueError(
                "The unit 'line' needs a model with a line branch, such as the bundled one. "
                'This model finds only the kind of text that it was trained on.'
            )

    def to_json(self) -> str:
        return json.dumps(dict(format=_FORMAT, **asdict(self)))

    @classmethod
    def from_json(cls, text: str) -> ModelInfo:
        fields = json.loads(text)
        version = fields.pop('format')
        if version not in (1, _FORMAT):
            raise ValueError('a later release of dbnetpp_plugin wrote it')
        if version == 1:
            fields['scaling'] = _scaling_of_format_1(fields)
        parts = dict(scaling=Scaling, decoder=Decoder, layout=MapLayout)
        fields |= {name: kind(**fields[name]) for name, kind in parts.items()}
        return cls(**fields | {'classes': tuple(fields['classes'])})


def _scaling_of_format_1(fields: dict[str, Any]) -> dict[str, Any]:
    sides = {name: fields.pop(name) for name in ('short_side', 'long_side')}
    return dict(sides, max_scale=fields.pop('max_zoom'), passes='large')
