from dataclasses import asdict, replace

import numpy as np
import pytest
from helpers import REPOSITORY, box, runner_for, write_labels
from mmengine import Config
from PIL import Image

from dbnetpp_plugin import bundled, cli


@pytest.mark.slow
def test_eval_equals_mim_test_on_an_exif_rotated_photo(page, detector, tmp_path, capsys):
    pixels, words = page
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(pixels).save(tmp_path / 'a.jpg', exif=exif, quality=95)
    # One word has no label, one is ignored, and two labels have no word.
    polygons = [*words[1:], box(30, 300, 80, 20), box(200, 300, 80, 20)]
    instances = [
        dict(polygon=np.ravel(polygon).tolist(), ignore=not index)
        for index, polygon in enumerate(polygons)
    ]
    write_labels(tmp_path, [dict(img_path='a.jpg', instances=instances)], 'test')

    config = Config.fromfile(REPOSITORY / 'configs' / '_base_' / 'finetune.py')
    config.test_dataloader.dataset.resize = asdict(replace(detector.info.scaling, passes='one'))
    expected = runner_for(
        config,
        work_dir=str(tmp_path / 'work'),
        load_from=str(bundled.WEIGHTS),
        test_dataloader__num_workers=0,
        test_dataloader__dataset__data_root=str(tmp_path),
        default_hooks__fast_paths__test_precision='float32',
    ).test()
    options = ['--short-side', '400', '--no-tiles', '--precision', 'float32']
    cli.main(['eval', str(tmp_path), *options, '--report', str(tmp_path / 'report.html')])
    (row,) = (line for line in capsys.readouterr().out.splitlines() if line.startswith('bundled'))
    figures = [expected[f'icdar/{name}'] for name in ('precision', 'recall', 'hmean', 'hmean_75')]
    assert 0.3 < expected['icdar/hmean'] < 1
    assert row.split()[2:] == [f'{figure:.4f}' for figure in figures]
