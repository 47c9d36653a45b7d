from pathlib import Path

import pytest
import torch
from helpers import log_of, losses_of, read_labels, run, runner_for, train, write_config

pytestmark = pytest.mark.slow


def test_two_gloo_processes(config, tmp_path):
    # So lenient that a barely trained model scores, and a repeated image would show.
    config.model.det_head.postprocessor.update(mask_thr=0.01, min_text_score=0)
    config.test_evaluator.update(score_thr=0, match_iou_thr=0.01)
    config.optim_wrapper.dtype = 'bfloat16'  # Which fails its check on one rank.
    launcher = ['torchrun', '--standalone', '--local-addr', '127.0.0.1', '--nproc-per-node', 2]
    script = Path(__file__).with_name('two_ranks.py')
    output = run(*launcher, script, write_config(config, tmp_path / 'config.py'))
    assert 'Grad strides do not match' not in output
    config.optim_wrapper.dtype = 'float32'
    first, second = (torch.load(Path(config.work_dir, f'rank{rank}.pt')) for rank in (0, 1))

    assert len({*first['paths'][:4], *second['paths'][:4]}) == 8
    assert not any(torch.equal(one, other) for one in first['crops'] for other in second['crops'])
    for key in ('weights', 'averaged'):
        torch.testing.assert_close(first[key], second[key], rtol=0, atol=0)
    assert first['precision'] == second['precision'] == 'torch.float32'
    pictures = Path(config.work_dir, 'pictures').rglob('*.png')
    tested = read_labels(Path(config.test_dataloader.dataset.data_root), 'test')
    assert {path.stem.rpartition('_')[0] for path in pictures} == {
        Path(image['img_path']).stem for image in tested
    }
    assert first['trained'] == sorted(first['weights'])
    alone = runner_for(config, load_from=f'{config.work_dir}/epoch_2.pth').test()
    assert first['metrics'] == second['metrics'] == alone
    assert 0 < alone['icdar/recall'] < 1

    # One process takes four steps for the epoch that two took two steps for.
    resumed = train(config, resume=True, load_from=f'{config.work_dir}/epoch_1.pth')
    assert 'step 2 continues as step 4 of 8' in log_of(resumed) and len(losses_of(resumed)) == 6
