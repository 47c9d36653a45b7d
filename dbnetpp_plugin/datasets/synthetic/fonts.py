"""The fonts that a split is written in."""

import string
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import matplotlib
import numpy as np
from matplotlib.ft2font import FT2Font
from PIL import ImageFont

Font = ImageFont.FreeTypeFont

_BUILT_IN = ('DejaVuSans.ttf', 'DejaVuSerif.ttf', 'DejaVu*-*.ttf', 'STIXGeneral*.ttf')
_HELD_BACK_EVERY = 5
# These keep pictures or Greek under the codes of Latin letters.
_SYMBOL_FAMILIES = ('D050000L', 'Standard Symbols', 'Symbol', 'Wingdings', 'Webdings')


class Face(NamedTuple):
    path: Path
    family: str
    is_regular: bool
    is_bold: bool
    is_fixed_width: bool

    def at(self, size: float) -> Font:
        return _load(self.path, round(size))


@lru_cache(256)
def _load(path: Path, size: int) -> Font:
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


def built_in_faces() -> list[Face]:
    folder = Path(matplotlib.get_data_path(), 'fonts', 'ttf')
    return _latin_faces([path for pattern in _BUILT_IN for path in folder.glob(pattern)])


def faces_in(folder: Path, held_back: bool) -> list[Face]:
    """Every fifth family is held back from training, so that a test shows unseen fonts."""
    faces = _latin_faces([p for p in folder.rglob('*') if p.suffix.lower() in ('.ttf', '.otf')])
    families = sorted({face.family for face in faces})
    if len(families) < 2:
        raise ValueError(f'{folder} needs Latin .ttf or .otf fonts of two families or more')
    unseen = families[1::_HELD_BACK_EVERY]
    return [face for face in faces if (face.family in unseen) == held_back]


def _latin_faces(paths: Sequence[Path]) -> list[Face]:
    faces = []
    for path in sorted(paths):
        try:
            font = FT2Font(str(path))
        except RuntimeError as error:
            raise ValueError(f'{path} cannot be read as a font: {error}') from None
        has_latin = all(font.get_char_index(ord(c)) for c in string.ascii_letters + string.digits)
        if has_latin and not font.family_name.startswith(_SYMBOL_FAMILIES):
            measure = _load(path, 20).getlength
            is_regular = font.style_name in ('Regular', 'Book', 'Roman', 'Medium')
            # By the first word, so that a sans and a serif of one design stay together.
            family = font.family_name.split()[0]
            is_bold, is_fixed_width = 'Bold' in font.style_name, measure('i') == measure('m')
            faces.append(Face(path, family, is_regular, is_bold, is_fixed_width))
    return faces


def pick_face(rng: np.random.Generator, faces: Sequence[Face]) -> Face:
    """Each family is as likely, however many styles it has, and is mostly upright."""
    family = rng.choice(sorted({face.family for face in faces}))
    styles = [face for face in faces if face.family == family]
    if rng.random() < 0.6:
        styles = [face for face in styles if face.is_regular] or styles
    return styles[rng.integers(len(styles))]
