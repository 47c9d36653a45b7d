"""Saying what to install when a feature needs more than is there."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class InstallError(RuntimeError):
    """Not an ImportError, which MMEngine would replace with advice about PYTHONPATH."""

    def __init__(self, problem: str, command: str) -> None:
        super().__init__(problem, command)

    def __str__(self) -> str:
        return '{}. Run: {}'.format(*self.args)


def pip(*arguments: str) -> str:
    """A command for this environment's pip."""
    return shlex.join([sys.executable, '-m', 'pip', *arguments])


@contextmanager
def needing(extra: str, feature: str) -> Iterator[None]:
    """Wraps the imports of libraries that only `extra` installs."""
    try:
        with explaining_opencv():
            yield
    except ModuleNotFoundError as error:
        command = pip('install', f'dbnetpp_plugin[{extra}]')
        raise InstallError(f'{feature} needs {error.name}', command) from None


@contextmanager
def explaining_opencv() -> Iterator[None]:
    """OpenCV's two wheels share their files, and the one that MMOCR installs needs libGL."""
    try:
        yield
    except ImportError as error:
        if error.name != 'cv2':
            raise
        command = pip('install', '--force-reinstall', '--no-deps', 'opencv-python-headless')
        raise InstallError(f'OpenCV does not load ({error})', command) from None
