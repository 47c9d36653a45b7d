import re

import numpy as np
import pytest
from helpers import read_labels, run, write_labels
from mmocr.registry import DATASETS


def dataset_at(root, loader):
    return DATASETS.build(dict(loader.dataset, data_root=str(root)))


def test_missing_data_says_what_to_do(config, tmp_path):
    with pytest.raises(FileNotFoundError, match=r'(?s)textdet_train\.json.*data_root=DIR'):
        dataset_at(tmp_path, config.train_dataloader)


@pytest.mark.parametrize(
    ('text', 'cause'),
    [
        ('{"data_list": [', 'Expecting'),
        ('[]', 'should be a dict'),
        ('{"metainfo": {}, "data_list": []}', 'no images'),
        ('{"metainfo": {}, "data_list": [{"img_path": "a.jpg"}]}', 'a.jpg has no "instances"'),
        ('{"metainfo": {}, "data_list": [{"img_path": "a", "instances": [{}]}]}', 'lacks'),
    ],
)
def test_a_malformed_file_is_named_with_the_cause(text, cause, config, tmp_path):
    (tmp_path / 'textdet_train.json').write_text(text)
    with pytest.raises(ValueError, match=rf'textdet_train\.json.*{re.escape(cause)}'):
        dataset_at(tmp_path, config.train_dataloader)


@pytest.fixture(params=['missing', 'empty', 'cut short'])
def unreadable(request, data_root, tmp_path):
    whole = (data_root / 'train' / '00000.jpg').read_bytes()
    if request.param != 'missing':
        (tmp_path / 'bad.jpg').write_bytes(b'' if request.param == 'empty' else whole[:100])
    return dict(read_labels(data_root)[0], img_path='bad.jpg')


def test_an_unreadable_training_image_is_named_and_skipped(
    unreadable, config, data_root, tmp_path, monkeypatch
):
    logged = []
    monkeypatch.setattr('dbnetpp_plugin.datasets.dataset.print_log', lambda m, *_: logged.append(m))
    write_labels(tmp_path, [unreadable, *read_labels(data_root)])
    sample = dataset_at(tmp_path, config.train_dataloader)[0]['data_samples']
    assert 'bad.jpg' in logged[0] and 'bad.jpg' not in sample.img_path


@pytest.mark.parametrize('split', ['train', 'test'])
@pytest.mark.slow
def test_an_unreadable_test_image_or_whole_set_is_an_error(split, unreadable, config, tmp_path):
    write_labels(tmp_path, [unreadable], split)
    with pytest.raises(OSError, match=r'bad\.jpg.*cannot be read'):
        dataset_at(tmp_path, config[f'{split}_dataloader'])[0]


@pytest.mark.slow
def test_generator_repeats_itself_and_overwrites_nothing(data_root, tmp_path):
    command = ['dbnetpp', 'synthesize', tmp_path]
    run(*command, '--train', 8, '--test', 1, '--size', 160)
    for name in ('textdet_train.json', 'test/00000.jpg'):
        assert (tmp_path / name).read_bytes() == (data_root / name).read_bytes()
    assert 'exists' in run(*command, succeeds=False)


def test_lines_are_read_or_implied_or_unknown(config, data_root, tmp_path):
    image = {key: read_labels(data_root)[0][key] for key in ('img_path', 'instances')}
    write_labels(tmp_path, [image, dict(image, lines=[])])
    plain = dataset_at(tmp_path, config.train_dataloader)
    config.train_dataloader.dataset.imply_lines = True
    implying = dataset_at(tmp_path, config.train_dataloader)
    assert 'lines' not in plain.get_data_info(0)
    assert [bool(implying.get_data_info(index)['lines'].polygons) for index in (0, 1)] == [1, 0]
    write_labels(tmp_path, [dict(image, lines=[dict(polygon=[1, 2])])])
    with pytest.raises(ValueError, match=r'a line of .* lacks'):
        dataset_at(tmp_path, config.train_dataloader)


def test_the_line_unit_learns_an_images_lines_or_else_its_instances(config, data_root, tmp_path):
    image = {key: read_labels(data_root)[0][key] for key in ('img_path', 'instances')}
    line = [10, 10, 150, 10, 150, 40, 10, 40]
    write_labels(tmp_path, [dict(image, lines=[dict(polygon=line)]), image])
    config.train_dataloader.dataset.unit = 'line'
    dataset = dataset_at(tmp_path, config.train_dataloader)
    with_lines, without = (dataset.get_data_info(index) for index in (0, 1))
    assert [instance['polygon'] for instance in with_lines['instances']] == [line]
    assert len(without['instances']) == len(without['lines'].polygons) == len(image['instances'])
    assert len(dataset[0]['data_samples'].gt_instances) == 1


def test_crops_in_a_row_share_one_decoding_and_are_as_without(config, data_root, monkeypatch):
    dataset, crops = dataset_at(data_root, config.train_dataloader), []
    for _ in range(2):
        np.random.seed(0)
        crops.append(dataset[0])
        monkeypatch.setattr('mmcv.imfrombytes', None)
    assert crops[0]['inputs'].equal(crops[1]['inputs'])
    assert crops[0]['data_samples'].db_labels.equal(crops[1]['data_samples'].db_labels)
