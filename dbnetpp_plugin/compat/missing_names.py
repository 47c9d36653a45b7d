"""Names that MMOCR's dependencies import and today's packages lack."""

import multiprocessing
import pkgutil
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


def supply_find_loader() -> None:
    """Let MMEngine ask for mmcv's operators. It can go when MMEngine uses `find_spec`."""
    vars(pkgutil).setdefault('find_loader', lambda name: (spec := find_spec(name)) and spec.loader)


def supply_numpy_aliases() -> None:
    """What NumPy 2 removed: imgaug imports `sctypes`, and FCENet and DRRG call `int0`."""
    import numpy as np

    vars(np).setdefault('int0', np.intp)
    vars(np).setdefault(
        'sctypes',
        {
            'int': [np.int8, np.int16, np.int32, np.int64],
            'uint': [np.uint8, np.uint16, np.uint32, np.uint64],
            'float': [np.float16, np.float32, np.float64, np.longdouble],
        },
    )


def supply_jit_script() -> None:
    """fvcore, which `get_flops` imports, compiles two losses that nothing here calls."""
    import torch

    vars(torch.jit).setdefault('script', lambda function: function)


def supply_to_child_processes() -> None:
    """Make a worker that is not forked import the plugin before it unpickles MMOCR's data set.

    Every `Process` is pickled with this dict ahead of its arguments.
    """
    multiprocessing.current_process()._config[__name__] = supply_to_child_processes  # type: ignore[attr-defined]
