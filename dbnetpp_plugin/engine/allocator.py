"""Keeping freed memory between the steps of a run on a CPU, and in the workers of a loader."""

import ctypes
import platform
from functools import cache

# The parameters of glibc's `mallopt`.
_TRIM_THRESHOLD, _MMAP_MAX = -1, -4


@cache
def keep_freed_memory() -> None:
    """By default glibc returns each large tensor to the system, which zeroes it again next step."""
    if platform.libc_ver()[0] == 'glibc':
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_MMAP_MAX, 0)
        mallopt(_TRIM_THRESHOLD, -1)
