"""All that detection needs to know of a model besides its weights."""

import json
from dataclasses import asdict, dataclass

from ..geometry.decoding import Decoder
from ..geometry.layout import MapLayout

# The entry of an ONNX file's metadata that holds them.
METADATA_KEY = 'dbnetpp'
_FORMAT = 1


@dataclass(frozen=True)
class Settings:
    """An image is resized until its short or its long side reaches that limit."""

    short_side: int = 800
    long_side: int = 4096
    # Enlarged further, the text of a tiny image would outgrow any that a model has seen.
    max_zoom: float = 4
    score_thr: float = 0.5
    decoder: Decoder = Decoder()  # noqa: RUF009
    layout: MapLayout = MapLayout()  # noqa: RUF009
    classes: tuple[str, ...] = ('text',)

    def __post_init__(self) -> None:
        if not 32 <= self.short_side <= 16_384:
            raise ValueError(f'short_side must be from 32 to 16384, got {self.short_side}')
        if not 0 <= self.score_thr <= 1:
            raise ValueError(f'score_thr must be from 0 to 1, got {self.score_thr}')

    def to_json(self) -> str:
        return json.dumps(dict(format=_FORMAT, **asdict(self)))

    @classmethod
    def from_json(cls, text: str) -> Settings:
        fields = json.loads(text)
        if fields.pop('format') != _FORMAT:
            raise ValueError('a later release of dbnetpp_plugin wrote it')
        parts = dict(decoder=Decoder(**fields['decoder']), layout=MapLayout(**fields['layout']))
        return cls(**{**fields, **parts, 'classes': tuple(fields['classes'])})
