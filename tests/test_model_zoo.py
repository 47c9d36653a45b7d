"""The released weights."""

import pytest
from helpers import REPOSITORY, runner_for, same_outlines, shared
from mmengine import Config

from dbnetpp_plugin import TextDetector, config_path

TOTAL_TEXT = REPOSITORY / 'model_zoo' / 'dbnetpp_r18_dcnv2_totaltext.safetensors'


@pytest.fixture(scope='module')
def zoo_detector():
    return TextDetector(TOTAL_TEXT)


def test_it_is_small_and_finds_words_with_no_option(zoo_detector, page):
    assert TOTAL_TEXT.stat().st_size < 30e6
    assert same_outlines(zoo_detector(page[0]).polygons, page[1])


@pytest.mark.slow
def test_its_config_tests_it_at_the_size_and_threshold_that_it_carries(zoo_detector, tmp_path):
    config = Config.fromfile(config_path('dbnetpp_r18_dcnv2_totaltext_cpu.py'))
    config.test_dataloader.dataset.update(data_root=str(shared('totaltext')), indices=10)
    runner = runner_for(config, work_dir=str(tmp_path), load_from=str(TOTAL_TEXT))
    assert runner.test()['icdar/hmean'] > 0.6
    assert runner.test_evaluator.metrics[0].score_thrs == [zoo_detector.info.score_thr]
    assert zoo_detector.info.scaling.short_side == config.test_dataloader.dataset.resize.short_side
