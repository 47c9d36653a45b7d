from importlib import metadata

import pytest
import torch
from helpers import run

from dbnetpp_plugin.compat import missing_names, stack


def test_missing_packages_get_one_message_with_the_command(monkeypatch):
    monkeypatch.setitem(stack.REQUIREMENTS, 'absent_one', ('', 'absent-one==1'))
    monkeypatch.setitem(stack.REQUIREMENTS, 'absent_two', ('', 'absent-two==2'))
    with pytest.raises(stack.StackError, match='pip install "absent-one==1" "absent-two==2"'):
        stack.check_versions()


def test_an_old_mmcv_is_uninstalled_before_another_is_installed(monkeypatch):
    versions = {'mmcv': {'mmcv-full': '1.7.1'}}
    monkeypatch.setattr(stack, '_installed', lambda name: versions.get(name, {}))
    expected = r'(?s)mmcv 1\.7\.1 is installed.*uninstall -y "mmcv-full" && .*"mmcv-lite==2\.0\.1"'
    with pytest.raises(stack.StackError, match=expected):
        stack.check_versions()


@pytest.mark.parametrize(
    ('error', 'remedy'),
    [
        (AssertionError('MMDetection 3.3.0 is incompatible'), 'mmdet==3.1.0'),
        (ImportError('undefined symbol', name='_ext'), 'mmcv-lite==2.0.1'),
        (ImportError('libGL.so.1', name='cv2'), 'opencv-python-headless'),
    ],
)
def test_faults_that_show_at_import_are_explained(error, remedy):
    with pytest.raises(stack.StackError, match=remedy), stack.explain_import_errors():
        raise error


def test_the_advice_is_what_the_stack_extra_installs():
    from packaging.requirements import Requirement

    declared = [Requirement(line) for line in metadata.requires('dbnetpp_plugin')]
    extra = {(r.name, r.specifier) for r in declared if 'stack' in str(r.marker)}
    advice = [pin for _, pin in stack.REQUIREMENTS.values()] + list(stack.MIM_REQUIREMENTS)
    assert {(r.name, r.specifier) for r in map(Requirement, advice)} == extra


def test_other_compiled_operators_say_what_is_missing():
    from mmcv.ops import nms

    if missing_names.has_compiled_operators():
        pytest.skip('this mmcv has its compiled operators')
    with pytest.raises(NotImplementedError, match='operator nms, which mmcv-lite lacks'):
        nms(torch.rand(2, 4), torch.rand(2), 0.5)


def test_importing_the_plugin_alone_imports_nothing_heavy():
    code = 'import sys, dbnetpp_plugin.cli; print({"torch", "mmengine", "cv2"} & {*sys.modules})'
    assert run('python', '-c', code).strip() == 'set()'
