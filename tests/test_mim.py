"""The commands that users type."""

import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from helpers import ENV, run, write_config
from mmengine.hub import get_config

pytestmark = pytest.mark.slow


def test_train_then_test_at_several_scales_with_pictures(config, tmp_path):
    config.train_dataloader.num_workers = 1
    path = write_config(config, tmp_path / 'config.py')
    log = run('mim', 'train', 'mmocr', path, '--amp', '--auto-scale-lr')
    assert 'Scaling the original LR by 0.125' in log and 'Training in torch.float32' in log
    checkpoint = Path(config.work_dir, 'epoch_2.pth')
    pictures = ['--show-dir', tmp_path / 'out']
    log = run('mim', 'test', 'mmocr', path, '--checkpoint', checkpoint, '--tta', *pictures)
    assert re.search(r'Epoch\(test\) \[3/3\] +icdar/hmean: \d', log)
    assert len(list((tmp_path / 'out').rglob('*.png'))) == 3


# Hangs halfway through writing the second checkpoint, and says so.
SLOW_DISK = """
import os, time
from mmengine.fileio.backends import LocalBackend
put, saves = LocalBackend.put, iter(range(99))
def put_slowly(self, content, path):
    if next(saves) == 1 and 'HANG' in os.environ:
        put(self, content[: len(content) // 2], path)
        print('half written', flush=True)
        time.sleep(600)
    put(self, content, path)
LocalBackend.put = put_slowly
"""


def test_a_run_killed_while_it_writes_a_checkpoint_resumes(config, tmp_path):
    (tmp_path / 'slow_disk.py').write_text(SLOW_DISK)
    config.custom_imports.imports.append('slow_disk')
    config.default_hooks.checkpoint.max_keep_ckpts = 1
    command = ['mim', 'train', 'mmocr', write_config(config, tmp_path / 'config.py'), '--resume']
    env = {**ENV, 'PYTHONPATH': str(tmp_path)}
    options = dict(stdout=subprocess.PIPE, text=True, start_new_session=True)
    with subprocess.Popen(command, env={**env, 'HANG': '1'}, **options) as process:
        assert any('half written' in line for line in process.stdout)
        os.killpg(process.pid, signal.SIGKILL)
    log = subprocess.run(command, env=env, check=True, **options).stdout
    assert 'resumed epoch: 1, iter: 4' in log
    assert [path.name for path in Path(config.work_dir).glob('*.pth')] == ['epoch_2.pth']


@pytest.mark.parametrize('module', ['dbnetpp_plugin', 'dbnetpp_plugin.accelerate'])
def test_mmocrs_own_dbnetpp_config_runs(module, data_root, tmp_path):
    config = get_config('mmocr::textdet/dbnetpp/dbnetpp_resnet50-dcnv2_fpnc_1200e_icdar2015.py')
    config.update(custom_imports=dict(imports=[module]), load_from=None, work_dir=str(tmp_path))
    config.model.backbone.update(init_cfg=None, base_channels=8)
    config.model.neck.in_channels = [32, 64, 128, 256]
    config.train_cfg.update(max_epochs=1, val_interval=1)
    for name in ('train', 'val', 'test'):
        loader = config[f'{name}_dataloader']
        loader.update(batch_size=2, num_workers=0, persistent_workers=False)
        loader.dataset.datasets[0].update(data_root=str(data_root), indices=2)
        for step in loader.dataset.pipeline:
            step.update({key: (96, 96) for key in step.keys() & {'scale', 'size'}})
    log = run('mim', 'train', 'mmocr', write_config(config, tmp_path / 'theirs.py'))
    assert 'icdar/hmean' in log
    assert log.count('replaced by their fast versions') == ('accelerate' in module)
