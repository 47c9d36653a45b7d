"""The one way in which a fast path is checked on first use, and falls back if it fails."""

import warnings
from collections.abc import Callable, Iterable


def passes_check(
    check: Callable[[], object],
    fast: str,
    slow: str,
    warn: Callable[[str], object] = warnings.warn,
    gather: Callable[[str | None], Iterable[str | None]] = lambda failure: [failure],
) -> bool:
    """Whether `check` raises nothing. If it does, warn that `slow` runs in place of `fast`.

    `gather` collects the outcome of every process, so that all of them fall back together.
    """
    failure = None
    try:
        check()
    except Exception as error:  # No compiler, no memory, a wrong result: all have one remedy.
        failure = str(error) or repr(error)
    if failure := next(filter(None, gather(failure)), None):
        warn(f'{fast} failed its check, so it falls back to {slow}: {failure}')
    return not failure
