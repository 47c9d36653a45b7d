"""SynthText: every image's word boxes in one `gt.mat`."""

import re
from collections.abc import Iterator
from pathlib import Path

from .base import SET_FILE, STORED, Page, Reader, located, make_instance
from .matlab import load_variables


def _read(path: Path) -> Iterator[Page]:
    columns = load_variables(path, 'imnames', 'wordBB', 'txt')
    names, all_boxes, all_lines = (columns[key].ravel() for key in ('imnames', 'wordBB', 'txt'))
    for (name,), boxes, lines in zip(names, all_boxes, all_lines, strict=True):
        with located(f'{path}, {name}'):
            # (2, 4, words), without the last axis for a single word.
            quads = boxes.reshape(2, 4, -1).T.reshape(-1, 8).tolist()
            words = ' '.join(lines).split()
            if len(words) != len(quads):
                raise ValueError(f'it has {len(words)} words but {len(quads)} boxes')
            page = Page(list(map(make_instance, quads, words, strict=True)), str(name))
        yield page


READER = Reader('synthtext', ('.mat',), re.compile(r'\bwordBB\b'), _read, SET_FILE, STORED)
