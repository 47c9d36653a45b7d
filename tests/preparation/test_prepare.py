import json
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from helpers import read_labels, run, shape_of
from label_files import (
    CURVE,
    FOURTEEN,
    QUAD,
    coco,
    instances_in,
    labelme,
    photo,
    points,
    prepared,
    row,
    write_tree,
)
from mmengine import Config
from mmocr.registry import DATASETS

from dbnetpp_plugin import cli
from dbnetpp_plugin.formats.base import LabelError
from dbnetpp_plugin.preparation.pipeline import prepare

WORD = row(QUAD, 'a')
ORIGINAL_CTW = row([0, 0, 140, 60], FOURTEEN)
OFFICIAL = "x: [[20 120 120 20]], y: [[30 30 60 60]], ornt: [u'h'], transcriptions: [u'a']"
FORM = dict(form=[dict(words=[dict(box=[20, 30, 120, 60], text='a')])])
# For the training and the test split: an image, its label file, and that file's content.
DOWNLOADS = {
    'ICDAR2015': [
        (
            'ch4_training_images/img_1.jpg',
            'ch4_training_localization_transcription_gt/gt_img_1.txt',
            WORD,
        ),
        ('ch4_test_images/img_1.jpg', 'Challenge4_Test_Task1_GT/gt_img_1.txt', WORD),
    ],
    'CTW1500, original': [
        (f'ctw1500/{s}/text_image/0001.jpg', f'ctw1500/{s}/text_label_curve/0001.txt', ORIGINAL_CTW)
        for s in ('train', 'test')
    ],
    'CTW1500, revised': [
        (
            'train_images/0001.jpg',
            'ctw1500_train_labels/0001.xml',
            f'<a><box><segs>{row(FOURTEEN)}</segs></box></a>',
        ),
        ('test_images/1001.jpg', 'gt_ctw1500/0001001.txt', row(FOURTEEN, '####a')),
    ],
    'Total-Text': [
        (f'Images/{s}/img{n}.jpg', f'txt_format/{s}/poly_gt_img{n}.txt', OFFICIAL)
        for n, s in enumerate(('Train', 'Test'))
    ],
    'MSRA-TD500': [
        (f'{s}/IMG_1.JPG', f'{s}/IMG_1.gt', '0 0 20 30 100 30 0') for s in ('train', 'test')
    ],
    'SROIE': [
        ('0325updated.task1train(626p)/X1.jpg', '0325updated.task1train(626p)/X1.txt', WORD),
        ('task1&2_test(361p)/X2.jpg', 'text.task1&2-test（361p)/X2.txt', WORD),
    ],
    'SROIE, by folder': [(f'{s}/img/000.jpg', f'{s}/box/000.csv', WORD) for s in ('train', 'test')],
    'FUNSD': [
        (f'dataset/{s}_data/images/1.png', f'dataset/{s}_data/annotations/1.json', FORM)
        for s in ('training', 'testing')
    ],
    'PaddleOCR': [
        (f'train_data/{n}/a.jpg', f'train_data/{s}_label.txt', f'{n}/a.jpg\t[]')
        for n, s in enumerate(('train', 'test'))
    ],
}


def download(name):
    return {
        k: v
        for image, label, content in DOWNLOADS[name]
        for k, v in ((image, None), (label, content))
    }


def words(count):
    return {
        f'{n}.{suffix}': content
        for n in range(count)
        for suffix, content in (('jpg', None), ('txt', WORD))
    }


def paths_in(out, split):
    return [Path(image['img_path']).resolve() for image in read_labels(out, split)]


@pytest.mark.parametrize('name', DOWNLOADS)
def test_a_download_is_recognised_with_both_splits(name, tmp_path):
    prepared(tmp_path, download(name))
    for split, (image, _, _) in zip(('train', 'test'), DOWNLOADS[name], strict=True):
        assert paths_in(tmp_path / 'out', split) == [tmp_path / 'source' / image]


def test_an_image_of_the_other_split_is_not_taken(tmp_path):
    files = download('ICDAR2015')
    del files['ch4_test_images/img_1.jpg']
    report = prepared(tmp_path, files)
    assert list(report.counts) == ['train'] and len(report.found.labels_without_image) == 1


def test_split_picks_one_of_several_or_names_the_only_one(tmp_path):
    assert list(prepared(tmp_path / 'a', download('FUNSD'), split='test').counts) == ['test']
    assert 'testing_data' in str(*paths_in(tmp_path / 'a' / 'out', 'test'))
    assert 'no training split' in str(prepared(tmp_path / 'b', words(2), split='test'))
    with pytest.raises(ValueError, match='has the splits train and test, but not val'):
        prepared(tmp_path / 'a', {}, split='val')


def test_two_sources_make_one_set_and_neither_replaces_the_other(tmp_path):
    first, second = (write_tree(tmp_path / name, words(2)) for name in ('first', 'second'))
    prepare(first, tmp_path / 'out')
    with pytest.raises(FileExistsError, match='--overwrite'):
        prepare(second, tmp_path / 'out')
    report = prepare(second, tmp_path / 'out', split='test')
    assert len(report.in_two_splits) == 2
    assert Config.fromfile(report.config).val_dataloader.dataset.ann_file == 'textdet_test.json'
    prepare(second, tmp_path / 'out', overwrite=True)
    assert paths_in(tmp_path / 'out', 'train')[0].parent == second


def test_val_is_held_out_with_copies_together_and_returned_without_it(tmp_path):
    files = words(20) | {f'{n}.jpg': photo(n % 10) for n in range(20)}
    report = prepared(tmp_path, files, val=0.2)
    train, val = (paths_in(tmp_path / 'out', split) for split in ('train', 'val'))
    assert (len(train), len(val), report.in_two_splits) == (16, 4, [])
    prepared(tmp_path, files, val=0.2)
    assert paths_in(tmp_path / 'out', 'val') == val
    prepared(tmp_path, files)
    assert not (tmp_path / 'out' / 'textdet_val.json').exists()


def test_the_report_counts_what_was_found(tmp_path):
    polygons = [
        [20, 30, 120, 30, 20, 60, 120, 60],
        [20, 30, 30, 30, 40, 30, 50, 30],
        [150, 30, 250, 30, 250, 60, 150, 60],
        [300, 30, 350, 30, 350, 60, 300, 60],
        [20, 80, 60, 80, 60, 80.5, 20, 80.5],
    ]
    files = {'a.jpg': None, 'a.txt': ''.join(row(polygon, 'a') for polygon in polygons)}
    files |= {'empty.jpg': None, 'empty.txt': '', 'lonely.jpg': None, 'lost.txt': WORD}
    report = prepared(tmp_path, files)
    lines = {' '.join(line.split()) for line in str(report).splitlines()}
    assert lines >= {
        'Images 2',
        'without text, kept as negatives 1',
        'Instances 5',
        'ignored 2',
        'repaired 1',
        'beyond repair, now ignored 1',
        'partly outside the image 1',
        'wholly outside the image, now ignored 1',
        'Too small to learn (< 8 px at short side 800) 33.3%',
        'Images without labels: 1',
        'Labels without images: 1',
    }
    assert all(shape_of(polygon).is_valid for polygon, _, _ in instances_in(tmp_path / 'out'))
    assert prepared(tmp_path, files, keep_unlabelled=True).counts['train']['without text'] == 2


def rotated(polygon, orientation):
    x, y = np.reshape(polygon, (-1, 2)).T
    return (
        np.c_[{3: (200 - x, 100 - y), 6: (100 - y, x), 8: (y, 200 - x)}[orientation]]
        .ravel()
        .tolist()
    )


@pytest.mark.parametrize(
    ('orientation', 'name', 'content', 'options'),
    [
        (6, 'a.gt', '0 0 20 30 100 30 0', {}),
        (3, 'IMG_0001.gt', '0 0 20 30 100 30 0', {}),
        (3, 'img1.jpg.txt', row(QUAD, 'a') + row(CURVE, '#'), {}),
        (6, 'a.txt', '0 0.55 0.35 0.3 0.5', {}),
        (6, 'a.txt', '0 0.35 0.45 0.5 0.3', dict(frame='stored')),
        (6, 'a.json', labelme(dict(points=points(rotated(QUAD, 6)))), {}),
        (
            3,
            'a.json',
            labelme(dict(points=points(rotated(QUAD, 3))), imageWidth=200, imageHeight=100),
            {},
        ),
        (6, 'a.json', labelme(dict(points=points(QUAD)), imageWidth=200, imageHeight=100), {}),
        (8, 'a.json', coco(dict(segmentation=[rotated(QUAD, 8)]), width=100, height=200), {}),
        (6, 'a.txt', WORD, {}),
        (8, 'a.txt', row(rotated(QUAD, 8), 'a'), {}),
        (3, 'a.txt', WORD, dict(frame='stored')),
        (3, 'a.txt', row(rotated(QUAD, 3), 'a'), dict(frame='view')),
    ],
)
def test_labels_of_a_rotated_photo_lie_on_their_text_in_training(
    orientation, name, content, options, tmp_path
):
    files = {name.split('.')[0] + '.jpg': photo(orientation=orientation), name: content}
    report = prepared(tmp_path, files, model='r18', **options)
    assert 'EXIF-rotated photos labelled as' in str(report)
    dataset = Config.fromfile(report.config).train_dataloader.dataset
    loaded = DATASETS.build(dict(dataset, pipeline=dataset.pipeline[:2]))[0]
    left, top, right, bottom = map(round, shape_of(loaded['gt_polygons'][0]).bounds)
    assert loaded['img'].shape[:2] == (loaded['height'], loaded['width'])
    assert loaded['img'][top:bottom, left:right].mean() > 240


def test_a_frame_that_nothing_shows_is_asked_for_unless_the_rest_of_the_set_shows_it(tmp_path):
    files = {'a.jpg': photo(orientation=3), 'a.txt': WORD}
    with pytest.raises(LabelError, match=r'a\.jpg has an EXIF rotation.*--frame'):
        prepared(tmp_path, files)
    files |= {'b.jpg': photo(orientation=8), 'b.txt': row(rotated(QUAD, 8), 'a')}
    assert prepared(tmp_path, files).copies == 2


def test_the_contact_sheet_shows_the_labels_and_a_gif_is_converted(tmp_path):
    prepared(tmp_path, {'a.gif': photo(kind='GIF'), 'a.txt': WORD})
    blue, green, red = cv2.imread(str(tmp_path / 'out' / 'contact_sheet.jpg'))[58:62, 50:230].mean(
        (0, 1)
    )
    assert green > max(blue, red) + 20
    assert paths_in(tmp_path / 'out', 'train')[0].suffix == '.png'


@pytest.mark.parametrize(
    ('files', 'options', 'message'),
    [
        ({'a.jpg': None}, {}, 'There are no label files in .*yolo'),
        ({'a.txt': WORD}, {}, r'(?s)No image .* fits the labels.*--images.*a\.txt'),
        ({'a.jpg': b'<html>', 'a.txt': WORD}, {}, r'a\.jpg: the image cannot be read'),
        ({'x/a.jpg': None, 'y/a.jpg': None, 'a.txt': WORD}, {}, r'a\.txt may label .* or '),
        ({'a.jpg': None, 'x/a.txt': WORD, 'y/a.txt': row(QUAD, 'b')}, {}, 'has different labels'),
        (
            words(12) | {f'{n}.txt': WORD + 'oops' for n in range(12)},
            {},
            r'(?s)0\.txt.*perhaps more',
        ),
        (words(1), dict(model='r34'), '--model must be one of'),
        (words(1), dict(val=10), 'between 0 and 1'),
        (words(1), dict(val=0.1), 'leaves none'),
        (words(2), dict(val=0.5, split='test'), 'divides a training split'),
        (words(1), dict(images=Path('nowhere')), 'nowhere does not exist'),
    ],
)
def test_mistakes_are_named_and_nothing_is_written(files, options, message, tmp_path):
    with pytest.raises((OSError, ValueError), match=message):
        prepared(tmp_path, files, **options)
    assert not (tmp_path / 'out').exists()


def test_the_source_is_never_changed_and_a_failure_leaves_the_earlier_files(tmp_path, monkeypatch):
    def contents(folder):
        return {path: path.read_bytes() for path in folder.rglob('*') if path.is_file()}

    source = write_tree(tmp_path / 'source', download('MSRA-TD500'))
    before = contents(source)
    with pytest.raises(ValueError, match='never changed'):
        prepare(source, source)
    prepare(source, tmp_path / 'out')
    earlier, dumps, calls = contents(tmp_path / 'out'), json.dumps, iter([False, True])
    monkeypatch.setattr(json, 'dumps', lambda value: dumps(object() if next(calls) else 'changed'))
    with pytest.raises(TypeError):
        prepare(source, tmp_path / 'out')
    assert (contents(source), contents(tmp_path / 'out')) == (before, earlier)


def test_an_edited_config_is_kept(tmp_path):
    config = prepared(tmp_path, {'a.jpg': None, 'a.txt': row(CURVE, 'a')}).config
    assert Config.fromfile(config).model.det_head.postprocessor.text_repr_type == 'poly'
    config.write_text(edited := config.read_text() + 'load_from = None\n')
    assert 'has been edited' in str(prepared(tmp_path, {}))
    assert config.read_text() == edited


@pytest.mark.parametrize('rows', [row(CURVE, 'a'), '0 0 20 30 100 30 0'])
def test_a_benchmarks_format_does_not_give_other_photos_its_frame(rows, tmp_path):
    with pytest.raises(LabelError, match='--frame'):
        prepared(tmp_path, {'a.jpg': photo(orientation=3), 'gt_a.txt': rows})


@pytest.mark.parametrize(
    ('options', 'base'),
    [([], 'finetune'), (['--model', 'r18'], 'r18_dcnv2'), (['--model', 'r50'], 'r50_dcnv2')],
)
def test_model_chooses_the_base_config(options, base, tmp_path):
    source = write_tree(tmp_path / 'source', words(1))
    cli.main(['prepare', str(source), '--out', str(tmp_path / 'out'), *options])
    assert f'{base}.py' in (tmp_path / 'out' / 'dbnetpp_out.py').read_text()


def test_a_set_moves_with_its_images(tmp_path):
    old, new = tmp_path / "it's {{ fileDirname }}", tmp_path / 'a "new" \'place\' 数据'
    prepared(old, words(2) | {'0.jpg': photo(kind='GIF')}, model='r18')
    copy = shutil.copy(old / 'out' / 'dbnetpp_out.py', tmp_path / 'copy.py')
    assert Config.fromfile(copy).data_root == str(old / 'out')
    old.rename(new)
    dataset = Config.fromfile(new / 'out' / 'dbnetpp_out.py').train_dataloader.dataset
    loaded = DATASETS.build(dict(dataset, pipeline=dataset.pipeline[:2]))
    assert [loaded[index]['img'].shape for index in range(2)] == [(100, 200, 3)] * 2
    # It is still the same source, so no --overwrite is needed.
    prepared(new, {})


def test_a_set_with_absolute_paths_still_opens(tmp_path):
    prepared(tmp_path, words(2))
    path = tmp_path / 'out' / 'textdet_train.json'
    path.write_text(path.read_text().replace('../source', str(tmp_path / 'source')))
    assert prepare(path, tmp_path / 'again').counts['train']['images'] == 2
    assert len(prepare(tmp_path / 'source', tmp_path / 'out', split='test').in_two_splits) == 2
    prepared(tmp_path, {})


def test_sets_with_other_names_get_other_configs(tmp_path):
    source = write_tree(tmp_path / 'source', words(1))
    configs = [
        prepare(source, tmp_path / name).config for name in ('收据', '发票', 'कि', 'का', '🧾')
    ]
    assert len({config.stem for config in configs}) == 5
    assert Config.fromfile(configs[0]).data_root == str(tmp_path / '收据')


def test_prepare_needs_no_scipy_pytorch_or_mmocr(tmp_path):
    source = write_tree(tmp_path / 'source', words(1) | {'0.mat': b'stray'})
    code = (
        'import sys; sys.modules |= dict.fromkeys(["scipy", "torch", "mmocr", "mmengine"]); '
        'from dbnetpp_plugin import cli; cli.main(sys.argv[1:])'
    )
    assert 'Wrote' in run('python', '-c', code, 'prepare', source, '--out', tmp_path / 'out')
