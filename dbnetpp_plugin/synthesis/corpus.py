"""Real sentences in many languages, from a folder that `collect_text` wrote."""

from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .chance import one_of, weighted
from .fonts import Face
from .scripts import SCRIPTS, UNSPACED
from .words import random_word

_ENGLISH_SHARE = 0.65  # of the text in Latin letters


class Language(NamedTuple):
    script: str = 'latin'
    path: Path | None = None  # without a file, words are random letters

    def sentence(self, rng: np.random.Generator) -> str:
        if self.path:
            return one_of(rng, _sentences(self.path))
        words = [random_word(rng, 'lower', 0.04) for _ in range(rng.integers(3, 14))]
        return ' '.join(words).capitalize() + '.'

    def phrase(self, rng: np.random.Generator, words: int) -> str:
        """Up to `words` consecutive words, or a few characters each if the script has no spaces."""
        sentence = self.sentence(rng)
        if self.script in UNSPACED:
            length = words * (5 if self.script == 'thai' else 2) + int(rng.integers(2))
            phrase = sentence[:length]  # from the start, so that no mark loses its letter
        else:
            tokens = sentence.split()
            start = int(rng.random() * max(1, len(tokens) - words + 1))
            phrase = ' '.join(tokens[start : start + words])
        return phrase.strip(' .,:;-"()。、，：') or sentence


class Corpus:
    def __init__(self, folder: Path | None = None) -> None:
        """`folder` holds files such as `de.txt`, with one sentence per line."""
        self._languages: dict[Language, float] = {}
        if folder is None:
            return
        for name, script in SCRIPTS.items():
            files = [folder / f'{language}.txt' for language in script.languages.split()]
            files = [path for path in files if path.is_file() and path.stat().st_size]
            for path in files:
                share = 1 / len(files)
                if name == 'latin':
                    share = _ENGLISH_SHARE if path.stem == 'en' else share * (1 - _ENGLISH_SHARE)
                self._languages[Language(name, path)] = share * script.share
        if not self._languages:
            raise ValueError(
                f'{folder} has no text file that is named for a language, as en.txt is'
            )

    def pick(
        self, rng: np.random.Generator, faces: Sequence[Face], scripts: Collection[str] = SCRIPTS
    ) -> Language:
        """A language in one of `scripts` that a face can write, or else random Latin words."""
        usable = {script for face in faces for script in face.scripts}.intersection(scripts)
        shares = {key: share for key, share in self._languages.items() if key.script in usable}
        return weighted(rng, shares) if shares else Language()


@cache
def _sentences(path: Path) -> list[str]:
    lines = path.read_text(encoding='utf-8').splitlines()
    if sentences := [line for line in map(str.strip, lines) if line]:
        return sentences
    raise ValueError(f'{path} has no text')
