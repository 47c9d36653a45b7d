"""The headline figures, which the terminal and the report both show."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from .inputs import LabelledSet
from .results import Result
from .scores import TIGHT_IOU, Figures

_COLUMNS = dict(precision='Precision', recall='Recall', hmean='F')
_RULES = dict(iou='by IoU above 0.5', deteval='by DetEval')
# Control codes, changes of writing direction, and what stands for bytes that are not UTF-8.
_UNPRINTABLE = re.compile('[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]')


@dataclass(frozen=True)
class Summary:
    labels: LabelledSet
    protocol: str
    results: Sequence[Result]

    @property
    def scope(self) -> str:
        images = self.labels.images
        ignored = sum(int(image.ignored.sum()) for image in images)
        counted = sum(len(image.polygons) for image in images) - ignored
        return (
            f'Images: {len(images):,}. Labels: {counted:,}, and {ignored:,} ignored. '
            f'Detections are matched {_RULES[self.protocol]}.'
        )

    @property
    def header(self) -> list[str]:
        tight = [f'F at IoU {TIGHT_IOU}'] * (self.results[0].tight is not None)
        return ['Model', 'Threshold', *_COLUMNS.values(), *tight]

    @property
    def notes(self) -> list[str]:
        own = [f'{result.name}: {note}' for result in self.results for note in result.notes]
        return [*self.labels.notes, *own]

    def rows_of(self, result: Result) -> list[list[str]]:
        """Its own row, and one per class."""
        tight = [] if result.tight is None else [f'{result.tight:.4f}']
        by_class = [
            [f'  {name or "(no class)"}', '', *_cells(figures), *[''] * len(tight)]
            for name, figures in result.by_class.items()
        ]
        return [[result.name, f'{result.threshold:g}', *_cells(result.figures), *tight], *by_class]

    def __str__(self) -> str:
        rows = [self.header, *(row for result in self.results for row in self.rows_of(result))]
        first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
        table = [
            '  '.join([name.ljust(first), *map(str.rjust, cells, others, strict=True)]).rstrip()
            for name, *cells in rows
        ]
        lines = [self.labels.name, self.scope, '', *table, '', *self.notes]
        return '\n'.join(map(printable, lines))


def printable(text: str) -> str:
    return _UNPRINTABLE.sub('\ufffd', text)


def _cells(figures: Figures) -> list[str]:
    return [f'{figures[name]:.4f}' for name in _COLUMNS]
