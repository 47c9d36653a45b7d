"""Made-up amounts, dates, codes and addresses."""

import re
import string

import numpy as np

from .chance import one_of
from .words import random_word

# '#' is a digit, '9' one that is not zero, '^' a capital, '~' a word and '`' a month.
_PATTERNS = {
    'digit': '#',
    'count': '9|9|9|9#|9#|9##|9###|9,###',
    'number': '#|9#|9##|#.#|#.##|9#.#|0.###|9#%|9#.#%|-9.#|+9#|(9#)|9,###|9#,###|9.#±0.#|<0.0#',
    'amount': '9.##|9#.##|9#.#0|9##.00|9,###.##|$9.##|$9#.##|$9,###.#0|€9#,##|£9#.##|9#,## €|'
    '-9.##|RM9#.#0|RM 9.#0|¥9,###|USD 9##.##',
    'date': '1#/0#/20##|0#/2#/##|9/1#/9#|20##-0#-1#|2#.0#.20##|` 9, 19##|1# ` 20##|2#-`-##',
    'time': '1#:3#|0#:4#:2#|9:1# PM|9:0# am|1#:5#:0#',
    'phone': '(9##) 9##-####|9##-9##-####|+9# 9## ### ####|0#-#### ####|9##/9##-####|0#########',
    'code': '^^-####|^#####|#########|^^^##^#|9##-^|No. 9###|(9#####-^)|^^/##/####|############|'
    '#### #### #### ####|XXXXXXXX####|v9.#.#|9#^|^&^|^.^.',
    'email': '~@~.com|~.~@~.org|~9#@~.co.uk|~_~@~.net',
    'url': 'www.~.com|https://~.org/~|http://www.~.net/~?id=9##|~.io/~-~|/~/~/~.txt',
    'ip': '1##.1#.#.9#|10.#.9#.1##|192.168.#.9#:80##',
}
_OPTIONS = {kind: patterns.split('|') for kind, patterns in _PATTERNS.items()}
_MONTHS = ('Jan', 'Feb', 'March', 'April', 'May', 'JUN', 'July', 'Aug.', 'September', 'OCT', 'Dec')
_PLACEHOLDER = re.compile('[#9^~`]')

FIGURE_KINDS = tuple(_PATTERNS)


def figure(rng: np.random.Generator, kind: str | None = None) -> str:
    """One of `FIGURE_KINDS`, or any. It may hold spaces."""
    return fill_pattern(rng, figure_pattern(rng, kind))


def figure_pattern(rng: np.random.Generator, kind: str | None = None) -> str:
    return one_of(rng, _OPTIONS[kind or one_of(rng, FIGURE_KINDS)])


def fill_pattern(rng: np.random.Generator, pattern: str) -> str:
    choices = {'#': string.digits, '9': '123456789', '^': string.ascii_uppercase, '`': _MONTHS}

    def fill(match: re.Match[str]) -> str:
        return random_word(rng, 'lower', 0) if match[0] == '~' else one_of(rng, choices[match[0]])

    return _PLACEHOLDER.sub(fill, pattern)
