"""The writing systems that text is generated in."""

import string
from typing import NamedTuple


class Script(NamedTuple):
    share: float
    probe: str  # a font that has these characters can write the script
    languages: str  # as gettext names them


SCRIPTS = {
    'latin': Script(
        0.58, string.ascii_letters + string.digits, 'en cs de es fi fr id it nl pl pt_BR tr vi'
    ),
    'chinese': Script(0.1, '的这们说为门', 'zh_CN'),
    'japanese': Script(0.065, 'あのアー込働', 'ja'),
    'korean': Script(0.035, '한국어를', 'ko'),
    'cyrillic': Script(0.055, 'ДЖЯбджыя', 'bg ru uk'),
    'greek': Script(0.02, 'ΔΩαβςάέώ', 'el'),
    'arabic': Script(0.05, 'ابجعلمية', 'ar fa'),
    'hebrew': Script(0.01, 'אבגשת', 'he'),
    'devanagari': Script(0.03, 'कखहिी्', 'hi mr'),
    'bengali': Script(0.01, 'কখহি্', 'bn'),
    'tamil': Script(0.01, 'கஙழி்', 'ta'),
    'telugu': Script(0.005, 'కఖహి్', 'te'),
    'thai': Script(0.03, 'กขอำไ่', 'th'),
}
CJK = ('chinese', 'japanese', 'korean')
RIGHT_TO_LEFT = ('arabic', 'hebrew')
UNSPACED = ('chinese', 'japanese', 'thai')
# These can be drawn one character at a time. The others need a shaping engine.
UNSHAPED = ('latin', 'cyrillic', 'greek', *CJK)
