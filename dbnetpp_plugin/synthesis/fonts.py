"""Finding fonts, and what each can write."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import matplotlib
import numpy as np
from matplotlib.ft2font import FT2Font
from PIL import ImageFont, features

from .scripts import CJK, SCRIPTS, UNSHAPED

Font = ImageFont.FreeTypeFont

_BUILT_IN = ('DejaVuSans.ttf', 'DejaVuSerif.ttf', 'DejaVu*-*.ttf', 'STIXGeneral*.ttf')
# These keep pictures or Greek under the codes of Latin letters.
_SYMBOL_FAMILIES = ('D050000L', 'Standard Symbols', 'Symbol', 'Wingdings', 'Webdings')
# Few fonts state these styles, so the name of their folder does.
_FOLDER_STYLES = ('hand', 'display')
CAN_SHAPE = features.check('raqm')


class Face(NamedTuple):
    path: Path
    family: str
    is_regular: bool
    is_bold: bool
    style: str  # 'text', 'mono', 'hand' or 'display'
    scripts: frozenset[str]

    def at(self, size: float, shaped: bool = False) -> Font:
        """A `shaped` font joins and reorders letters, as Arabic, Indic scripts and Thai need."""
        return _load(self.path, round(size), shaped and CAN_SHAPE)

    def covered(self, text: str) -> str:
        """`text` without the characters that would be drawn as a missing-glyph box."""
        known = _characters(self.path)
        if not known.issuperset(text):
            text = ''.join(c for c in text if c in known)
        return ' '.join(text.split())


@lru_cache(256)
def _load(path: Path, size: int, shaped: bool = False) -> Font:
    engine = ImageFont.Layout.RAQM if shaped else ImageFont.Layout.BASIC
    return ImageFont.truetype(path, size, layout_engine=engine)


@cache
def _characters(path: Path) -> frozenset[str]:
    return frozenset(map(chr, FT2Font(str(path)).get_charmap())) | {' '}


def built_in_faces() -> list[Face]:
    folder = Path(matplotlib.get_data_path(), 'fonts', 'ttf')
    return _read_faces(path for pattern in _BUILT_IN for path in folder.glob(pattern))


def faces_in(folder: Path) -> list[Face]:
    suffixes = ('.ttf', '.otf', '.ttc')
    faces = _read_faces(path for path in folder.rglob('*') if path.suffix.lower() in suffixes)
    if not faces_for(faces, 'latin'):
        raise ValueError(f'{folder} has no .ttf, .otf or .ttc font with Latin letters')
    return faces


def _read_faces(paths: Iterable[Path]) -> list[Face]:
    faces = []
    for path in sorted(paths):
        try:
            font = FT2Font(str(path))
        except RuntimeError as error:
            raise ValueError(f'{path} cannot be read as a font: {error}') from None
        scripts = frozenset(
            name
            for name, script in SCRIPTS.items()
            if (CAN_SHAPE or name in UNSHAPED)
            and all(font.get_char_index(ord(c)) for c in script.probe)
        )
        if scripts.intersection(CJK):  # their Cyrillic and Greek are as wide as an ideograph
            scripts -= {'cyrillic', 'greek'}
        if scripts and font.scalable and not font.family_name.startswith(_SYMBOL_FAMILIES):
            is_regular = font.style_name in ('Regular', 'Book', 'Roman', 'Medium')
            # By the first word, so that a sans and a serif of one design stay together.
            family = font.family_name.split()[0]
            style = _style_of(path, 'latin' in scripts)
            faces.append(Face(path, family, is_regular, 'Bold' in font.style_name, style, scripts))
    return faces


def _style_of(path: Path, has_latin: bool) -> str:
    if path.parent.name in _FOLDER_STYLES:
        return path.parent.name
    measure = _load(path, 20).getlength
    return 'mono' if has_latin and measure('i') == measure('m') else 'text'


def faces_for(faces: Sequence[Face], script: str, *styles: str) -> list[Face]:
    """The faces that can write `script`; only those in one of `styles`, if there are any."""
    able = [face for face in faces if script in face.scripts]
    return [face for face in able if face.style in styles] or able


def pick_face(rng: np.random.Generator, faces: Sequence[Face]) -> Face:
    """Each family is as likely, however many styles it has, and is mostly upright."""
    family = rng.choice(sorted({face.family for face in faces}))
    styles = [face for face in faces if face.family == family]
    if rng.random() < 0.6:
        styles = [face for face in styles if face.is_regular] or styles
    return styles[rng.integers(len(styles))]
