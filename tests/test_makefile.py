"""How `make` finds its Python."""

import shutil
import subprocess
import sys

import pytest
from helpers import REPOSITORY

OTHER_PYTHON = '#!/bin/sh\necho Python 3.15.1\n'


@pytest.fixture
def clone(tmp_path):
    """A clone with an environment of Python 3.15, on a machine that has no other."""
    for name in ('Makefile', '.python-version'):
        shutil.copy(REPOSITORY / name, tmp_path)
    for python in (tmp_path / 'bin' / 'python3', tmp_path / '.venv' / 'bin' / 'python'):
        python.parent.mkdir(parents=True)
        python.write_text(OTHER_PYTHON)
        python.chmod(0o755)
    (tmp_path / '.venv' / 'pyvenv.cfg').write_text('version = 3.15.1')
    for program in ('cat', 'grep', 'make'):
        (tmp_path / 'bin' / program).symlink_to(shutil.which(program))
    return tmp_path


def make_environment(clone):
    env = dict(PATH=str(clone / 'bin'), HOME=str(clone))
    command = ['make', '.venv/pyvenv.cfg']
    return subprocess.run(command, cwd=clone, env=env, capture_output=True, text=True)


def test_without_python_3_14_one_line_says_how_to_get_it(clone):
    (line,) = make_environment(clone).stderr.splitlines()
    assert 'uv python install 3.14' in line
    assert '3.15' in (clone / '.venv' / 'pyvenv.cfg').read_text()


@pytest.mark.parametrize('place', ['bin/python3.14', '.pyenv/versions/3.14.0/bin/python'])
@pytest.mark.slow
def test_an_environment_of_another_version_is_replaced_once(place, clone):
    (clone / place).parent.mkdir(parents=True, exist_ok=True)
    (clone / place).symlink_to(sys._base_executable)
    assert make_environment(clone).returncode == 0
    assert 'version = 3.14' in (clone / '.venv' / 'pyvenv.cfg').read_text()
    assert 'up to date' in make_environment(clone).stdout
