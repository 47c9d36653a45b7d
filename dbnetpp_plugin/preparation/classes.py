"""Which classes a data set has, and in which order."""

from collections.abc import Sequence
from pathlib import Path

from ..formats.base import LabelError
from .collection import Item

# More than this, and the labels hold transcriptions.
_MAX_FOUND = 50


def settle_classes(
    items: Sequence[Item], named: Sequence[str] | None, kept: dict[Path, list[str]]
) -> list[str]:
    """The names by `bbox_label`, or none for plain text.

    Args:
        named: None for plain text; if empty, the kept splits' classes, or else all, sorted.
        kept: The classes of each split that stays from an earlier run.
    """
    classes = list(named or ())
    if len({*classes}) < len(classes):
        raise ValueError(f'--classes names one twice: {classes}')
    if named is not None:
        found = _first_uses(items)
        if not named and len(found) > _MAX_FOUND:
            raise LabelError(
                f'The labels have {len(found)} names, such as {[*found][:3]}, which look like '
                'transcriptions. If they are classes, list them after --classes.'
            )
        classes = classes or next(iter(kept.values()), []) or sorted(found)
        for name in sorted(found.keys() - {*classes}):
            raise LabelError(f'{found[name]}: the class {name!r} is not one of {classes}')
    for path, earlier in kept.items():
        if earlier != classes and max(len(earlier), len(classes)) > 1:
            raise ValueError(
                f'{path} has the classes {earlier}, but this split would have '
                f'{classes or ["text"]}. Give both the same --classes.'
            )
    return classes


def _first_uses(items: Sequence[Item]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for item in items:
        for instance in item.page.instances:
            if instance.ignore:
                continue
            if not instance.category:
                raise LabelError(
                    f'{item.label}: a label of {item.image.name} has no class. Give every label '
                    'one, in a format that has classes, or leave out --classes.'
                )
            found.setdefault(instance.category, item.label)
    return found
