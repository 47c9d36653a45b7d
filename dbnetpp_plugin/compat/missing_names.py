"""Names that MMOCR's dependencies import and today's packages lack."""

import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import NoReturn

_OPERATORS = 'mmcv._ext'


class _AbsentOperators(ModuleType):
    def __getattr__(self, name: str) -> Callable[..., NoReturn]:
        if name.startswith('__'):
            raise AttributeError(name)

        def refuse(*args: object, **kwargs: object) -> NoReturn:
            raise NotImplementedError(
                f"This model calls mmcv's compiled operator {name}, which mmcv-lite lacks. "
                'dbnetpp_plugin replaces only DCNv2; for the rest, uninstall mmcv-lite and '
                'install the full mmcv.'
            )

        return refuse


def supply_compiled_operators() -> None:
    """Let `mmcv.ops` import on mmcv-lite. It can go when mmdet and MMOCR import it lazily."""
    if _OPERATORS not in sys.modules and find_spec(_OPERATORS) is None:
        stand_in = sys.modules[_OPERATORS] = _AbsentOperators(_OPERATORS)
        stand_in.__spec__ = ModuleSpec(_OPERATORS, loader=None)


def has_compiled_operators() -> bool:
    return not isinstance(sys.modules.get(_OPERATORS), _AbsentOperators)


def supply_numpy_sctypes() -> None:
    """Let imgaug import on NumPy 2. It can go when MMOCR drops imgaug."""
    import numpy as np

    vars(np).setdefault(
        'sctypes',
        {
            'int': [np.int8, np.int16, np.int32, np.int64],
            'uint': [np.uint8, np.uint16, np.uint32, np.uint64],
            'float': [np.float16, np.float32, np.float64, np.longdouble],
        },
    )
