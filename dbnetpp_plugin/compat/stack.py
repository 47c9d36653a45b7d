"""One clear message, with the command that fixes it, for a stack that cannot work.

It can go when MMOCR's wheel declares the versions that it needs.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from importlib.util import find_spec

from packaging.specifiers import SpecifierSet

from ..extras import InstallError, explaining_opencv, pip

# Import name: the versions that can work, and what to install otherwise.
REQUIREMENTS = {
    'mmengine': ('>=0.10.7,<1', 'mmengine==0.10.7'),
    'mmcv': ('>=2.0.0rc4,<2.2', 'mmcv-lite==2.0.1'),
    'mmdet': ('>=3.0.0rc5,<3.4', 'mmdet==3.1.0'),
    'mmocr': ('>=1.0,<1.1', 'mmocr==1.0.1'),
}
MIM_REQUIREMENTS = ('openmim>=0.3.9', 'openxlab==0.0.11', 'setuptools>=81,<82', 'pip<27', 'click<9')
_MMCV_DISTRIBUTIONS = ('mmcv', 'mmcv-lite', 'mmcv-full')


def check_versions() -> None:
    """Check what is installed without importing any of it."""
    problems = {
        name: problem
        for name, (accepted, _) in REQUIREMENTS.items()
        if (problem := _find_problem(name, accepted))
    }
    if problems.keys() == REQUIREMENTS.keys() and not any(map(_installed, problems)):
        raise InstallError('Training needs MMOCR', pip('install', 'dbnetpp_plugin[stack]'))
    if problems:
        raise InstallError('; '.join(problems.values()), _install_command(*problems))


@contextmanager
def explain_import_errors() -> Iterator[None]:
    """Explain the faults of a stack that show only when it is imported."""
    try:
        with explaining_opencv():
            yield
    except AssertionError as error:
        # mmdet and MMOCR assert each other's and mmcv's versions.
        mmcv = ['mmcv'] if str(error).startswith('MMCV') else []
        command = _install_command(*mmcv, 'mmengine', 'mmdet', 'mmocr')
        raise InstallError(str(error).rstrip('. '), command) from None
    except ImportError as error:
        if error.name == '_ext':
            problem = f"mmcv's compiled operators do not fit this PyTorch ({error})"
            raise InstallError(problem, _install_command('mmcv')) from None
        raise


def _find_problem(name: str, accepted: str) -> str | None:
    if name not in sys.modules and find_spec(name) is None:
        return f'{name} is not installed'
    for version in _installed(name).values():
        if not SpecifierSet(accepted).contains(version, prereleases=True):
            return f'{name} {version} is installed, but {accepted} is needed'
    return None


def _installed(name: str) -> dict[str, str]:
    """The version of each distribution that provides the import name."""
    candidates = _MMCV_DISTRIBUTIONS if name == 'mmcv' else (name,)
    return {
        candidate: distribution.version
        for candidate in candidates
        for distribution in metadata.distributions(name=candidate)
    }


def _install_command(*names: str) -> str:
    wanted = [REQUIREMENTS[name][1] for name in names]
    if find_spec('mim') is None:
        wanted += MIM_REQUIREMENTS
    install = pip('install', *wanted)
    # The mmcv distributions share their files, so one must never be installed over another.
    if 'mmcv' in names and (present := _installed('mmcv')):
        return f'{pip("uninstall", "-y", *present)} && {install}'
    return install
