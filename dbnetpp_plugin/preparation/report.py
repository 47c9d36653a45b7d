"""What `prepare` found, in words."""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..formats.base import STORED, VIEW
from ..geometry.labels import LabelSettings
from .collection import Collection
from .records import TRAINING_SIDE

_EXAMPLES = 3
_ROWS = {
    'images': 'Images',
    'without text': '  without text, kept as negatives',
    'instances': 'Instances',
    'ignored': '  ignored',
    'repaired': '  repaired',
    'beyond repair': '  beyond repair, now ignored',
    'partly outside': '  partly outside the image',
    'wholly outside': '  wholly outside the image, now ignored',
    'undecodable': '  with text that is not UTF-8',
}


@dataclass
class Report:
    found: Collection
    counts: dict[str, Counter[str]]
    in_two_splits: list[str]
    copies: int
    written: list[Path]
    config: Path
    available_splits: set[str]
    classes: list[str]

    def __str__(self) -> str:
        columns = self.counts.values()
        table = [('', *self.counts)]
        rows = _ROWS | {f'class {c}': f'  of class {i}, {c}' for i, c in enumerate(self.classes)}
        table += [(title, *(str(counts[key]) for counts in columns)) for key, title in rows.items()]
        small = (c['too small'] / max(1, c['instances'] - c['ignored']) for c in columns)
        limit = LabelSettings.min_sidelength
        title = f'Too small to learn (< {limit} px at short side {TRAINING_SIDE})'
        table.append((title, *(f'{share:.1%}' for share in small)))
        lines = [f'Format: {self.found.format}']
        lines += [
            name.ljust(len(title)) + ''.join(f'{cell:>9}' for cell in cells)
            for name, *cells in table
        ]
        lines += [
            _listed('Images without labels', self.found.unlabelled_images),
            _listed('Labels without images', self.found.labels_without_image),
            _listed('The same image in two splits', self.in_two_splits),
            _listed('Files not read as labels', self.found.unused_files),
        ]
        for frame, words in ((STORED, 'stored'), (VIEW, 'displayed')):
            if count := sum(counts[f'frame {frame}'] for counts in columns):
                lines.append(f'EXIF-rotated photos labelled as {words} (--frame {frame}): {count}')
        if self.copies:
            lines.append(f'Images copied, upright or as plain RGB: {self.copies}')
        lines += ['', *(f'Wrote {path}' for path in self.written)]
        if self.config not in self.written:
            lines.append(f'Kept {self.config}, which has been edited; delete it to get a new one')
        return '\n'.join([*lines, '', self._next_step()])

    def _next_step(self) -> str:
        if 'train' not in self.available_splits:
            return 'There is no training split yet; add one with --split train.'
        advice = ''
        if self.available_splits == {'train'}:
            advice = 'Nothing is held out to score the model; --val 0.1 would do that.\n'
        command = f'mim train mmocr {shlex.quote(str(self.config))}'
        return f'{advice}Look at the contact sheet, then train with:\n    {command}'


def _listed(title: str, entries: Sequence[object]) -> str:
    lines = [f'{title}: {len(entries)}', *entries[:_EXAMPLES], *['…'] * (len(entries) > _EXAMPLES)]
    return '\n    '.join(map(str, lines))
