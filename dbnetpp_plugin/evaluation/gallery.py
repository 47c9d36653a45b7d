"""The report's pictures of the images with the most errors."""

import base64
import io
import math
from collections.abc import Sequence
from string.templatelib import Template

import numpy as np
from PIL import Image

from ..images.resizing import resize
from .errors import KINDS
from .inputs import LabelledImage
from .results import Outcome, Result
from .verdicts import draw_verdicts

# By area, so that a long receipt stays legible.
_PIXELS, _MAX_SIDE, _JPEG_QUALITY = 500_000, 4000, 55
_MAX_TEXTS, _MAX_TEXT_LENGTH = 8, 40


def worst_images(
    images: Sequence[LabelledImage], results: Sequence[Result], count: int
) -> list[Template]:
    """One card per image and model."""
    lost = np.sum([[outcome.lost for outcome in result.outcomes] for result in results], axis=0)
    cards = []
    for index in np.argsort(-lost, kind='stable')[: min(count, np.count_nonzero(lost))].tolist():
        image = images[index]
        scale = min(math.sqrt(_PIXELS / math.prod(image.size)), _MAX_SIDE / max(image.size))
        pixels = resize(image.pixels(), scale)
        for model, result in enumerate(results):
            outcome = result.outcomes[index]
            jpeg = _as_jpeg(draw_verdicts(pixels, outcome.verdicts, scale))
            cards.append(
                t'<figure class="card"><h3 title="{image.path}">{image.path.name}</h3>'
                t'<p class="model{model}">{result.name}</p><label><input type="checkbox">'
                t'<img alt="{image.path.name}" src="data:image/jpeg;base64,{jpeg}"></label>'
                t'<ul>{_error_list(image, outcome)}</ul></figure>'
            )
    return cards


def _as_jpeg(picture: np.ndarray) -> str:
    file = io.BytesIO()
    # Subsampling would take the colour out of thin outlines.
    Image.fromarray(picture).save(file, 'JPEG', quality=_JPEG_QUALITY, subsampling=0, optimize=True)
    return base64.b64encode(file.getvalue()).decode()


def _error_list(image: LabelledImage, outcome: Outcome) -> list[Template]:
    items = []
    for kind in filter(outcome.errors.count, KINDS):
        texts = [text for i in outcome.errors.labels.get(kind, ()) if (text := image.texts[i])]
        shown = [t' <bdi>{_shortened(text)}</bdi>' for text in texts[:_MAX_TEXTS]]
        more = ' …' * (len(texts) > _MAX_TEXTS)
        items.append(t'<li><b>{outcome.errors.count(kind)} {kind}</b>{shown}{more}</li>')
    return items


def _shortened(text: str) -> str:
    return text if len(text) <= _MAX_TEXT_LENGTH else f'{text[:_MAX_TEXT_LENGTH]}…'
