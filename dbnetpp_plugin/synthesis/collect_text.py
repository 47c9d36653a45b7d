"""Collecting sentences for the generator from gettext catalogues and English prose."""

import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import polib

from .scripts import SCRIPTS

_MAX_SENTENCES = 20_000
# Separators, format fields, markup, menu accelerators such as (_F), and rows of one symbol.
_NOISE = re.compile(
    r'(?m)^%$|%[-\d$.*#]*[hlz]*\w|\$?\{.*?\}|<.*?>|\([_&]\w\)|[_&|\\`]|([^\w\s])(?: ?\1)+'
)


def translations(locale: Path, language: str) -> Iterator[str]:
    # English is the language that the others are translated from.
    folder = locale / ('de' if language == 'en' else language) / 'LC_MESSAGES'
    for path in sorted(folder.glob('*.mo')):
        if not path.name.startswith('iso_'):  # long lists of names
            for entry in polib.mofile(str(path)):
                yield entry.msgid if language == 'en' else entry.msgstr


def clean_sentences(passages: Iterable[str], script: str) -> list[str]:
    sentences = set()
    for passage in passages:
        text = ' '.join(_NOISE.sub('', unicodedata.normalize('NFC', passage)).split())
        for sentence in re.split(r'(?<=[a-z]{2}[.?!]) |(?<=。)', text):
            letters = [c for c in sentence if c.isalpha()]
            is_prose = len(letters) > max(3, 0.5 * len(sentence)) and sentence.isprintable()
            if is_prose and (
                script == 'latin' or sum(map(str.isascii, letters)) < len(letters) / 8
            ):
                sentences.add(sentence.strip())
    # Ordered by checksum, so that the cut takes a fair and repeatable sample.
    return sorted(sentences, key=lambda s: (zlib.crc32(s.encode()), s))[:_MAX_SENTENCES]


def collect_text(out: Path, locales: list[Path], english: list[Path]) -> Iterator[tuple[str, int]]:
    """Write a file for each language, and yield its name and its number of sentences."""
    out.mkdir(parents=True, exist_ok=True)
    for name, script in SCRIPTS.items():
        for language in script.languages.split():
            if language == 'en' and english:
                passages = [path.read_text('utf-8', 'ignore') for path in english]
            else:
                passages = [text for folder in locales for text in translations(folder, language)]
            if sentences := clean_sentences(passages, name):
                (out / f'{language}.txt').write_text('\n'.join(sentences), 'utf-8')
                yield language, len(sentences)
