"""Collecting sentences for the generator from gettext catalogues and English prose."""

import argparse
import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from .scripts import SCRIPTS

_MAX_SENTENCES = 20_000
# Separators, format fields, markup, menu accelerators such as (_F), and rows of one symbol.
_NOISE = re.compile(
    r'(?m)^%$|%[-\d$.*#]*[hlz]*\w|\$?\{.*?\}|<.*?>|\([_&]\w\)|[_&|\\`]|([^\w\s])(?: ?\1)+'
)


def translations(locale: Path, language: str) -> Iterator[str]:
    import polib  # only this command needs it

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


def main() -> None:
    parser = argparse.ArgumentParser(description='Write one file of sentences per language.')
    add = parser.add_argument
    add('out', type=Path, help='the folder to pass to the generator as --text')
    add('--locales', type=Path, nargs='+', default=[], metavar='DIR', help='as /usr/share/locale')
    add('--english', type=Path, nargs='+', default=[], metavar='FILE', help='plain English text')
    args = parser.parse_args()
    try:
        args.out.mkdir(parents=True, exist_ok=True)
        for name, script in SCRIPTS.items():
            for language in script.languages.split():
                if language == 'en' and args.english:
                    passages = [path.read_text('utf-8', 'ignore') for path in args.english]
                else:
                    passages = [text for d in args.locales for text in translations(d, language)]
                if sentences := clean_sentences(passages, name):
                    (args.out / f'{language}.txt').write_text('\n'.join(sentences), 'utf-8')
                    print(f'{language}: {len(sentences)} sentences')
    except ModuleNotFoundError:
        parser.exit(1, "--locales needs polib: pip install 'dbnetpp_plugin[synthesis]'\n")
    except OSError as error:
        parser.exit(1, f'{error}\n')


if __name__ == '__main__':
    main()
