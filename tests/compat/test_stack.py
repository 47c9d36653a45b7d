import ast
import sys
from importlib import metadata

import pytest
import torch
from helpers import REPOSITORY, run, write_config
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from dbnetpp_plugin.compat import missing_names, stack
from dbnetpp_plugin.extras import InstallError


def test_missing_packages_get_one_message_with_the_command(monkeypatch):
    monkeypatch.setitem(stack.REQUIREMENTS, 'absent_one', ('', 'absent-one==1'))
    monkeypatch.setitem(stack.REQUIREMENTS, 'absent_two', ('', 'absent-two==2'))
    with pytest.raises(InstallError, match='pip install absent-one==1 absent-two==2'):
        stack.check_versions()


def test_an_old_mmcv_is_uninstalled_before_another_is_installed(monkeypatch):
    versions = {'mmcv': {'mmcv-full': '1.7.1'}}
    monkeypatch.setattr(stack, '_installed', lambda name: versions.get(name, {}))
    expected = r'(?s)mmcv 1\.7\.1 is installed.*uninstall -y mmcv-full && .*mmcv-lite==2\.0\.1'
    with pytest.raises(InstallError, match=expected):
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
    with pytest.raises(InstallError, match=remedy), stack.explain_import_errors():
        raise error


def test_the_advice_is_what_the_stack_extra_installs():
    declared = [Requirement(line) for line in metadata.requires('dbnetpp_plugin')]
    extra = {(r.name, r.specifier) for r in declared if 'stack' in str(r.marker) and r.specifier}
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


def test_every_imported_library_is_declared():
    imported = set()
    for path in (REPOSITORY / 'dbnetpp_plugin').rglob('*.py'):
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.Import(names):
                    imported |= {alias.name.partition('.')[0] for alias in names}
                case ast.ImportFrom(module, level=0):
                    imported.add(module.partition('.')[0])
    declared = {
        canonicalize_name(Requirement(line).name) for line in metadata.requires('dbnetpp_plugin')
    }
    declared.add('opencv-python')  # MMOCR installs it over the headless one.
    providers = metadata.packages_distributions()
    assert not [
        name
        for name in imported - sys.stdlib_module_names
        if declared.isdisjoint(map(canonicalize_name, providers.get(name, [name])))
    ]


WORKER_WITHOUT_RUNNER = """
import sys
if __name__ == '__main__':
    from mmengine import Config
    config = Config.fromfile(sys.argv[1])
    from mmengine.registry import DATASETS, init_default_scope
    from torch.utils.data import DataLoader
    init_default_scope('mmocr')
    dataset = DATASETS.build({**config.test_dataloader.dataset, 'type': 'OCRDataset'})
    loader = DataLoader(dataset, collate_fn=len, num_workers=1, multiprocessing_context=sys.argv[2])
    print('loaded', sum(loader))
"""


@pytest.mark.parametrize('start_method', ['forkserver', 'spawn'])
@pytest.mark.slow
def test_a_worker_that_is_not_forked_has_the_plugin(start_method, config, tmp_path):
    (tmp_path / 'load.py').write_text(WORKER_WITHOUT_RUNNER)
    path = write_config(config, tmp_path / 'config.py')
    assert 'loaded 3' in run('python', tmp_path / 'load.py', path, start_method)
