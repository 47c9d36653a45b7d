import json
import time
from pathlib import Path

import pytest
from label_files import QUAD, coco, labelme, points, prepared, row

from dbnetpp_plugin.formats import icdar, paddle
from dbnetpp_plugin.formats.base import LabelError, Page
from dbnetpp_plugin.preparation.image_index import ImageIndex
from dbnetpp_plugin.preparation.pairing import Entry, pair

WORD = row(QUAD, 'a')


def listing(*paths):
    labels = json.dumps([dict(transcription='a', points=points(QUAD))])
    return ''.join(f'{path}\t{labels}\n' for path in paths)


def tree(names):
    return {name: WORD if name.endswith('.txt') else None for name in names.split()}


def paired(tmp_path, files, **options):
    found = prepared(tmp_path, files, **options).found
    images = sorted(item.image.relative_to(tmp_path / 'source').as_posix() for item in found.items)
    return ' '.join(images), len(found.labels_without_image)


@pytest.mark.parametrize(
    ('files', 'kept'),
    [
        (tree('june/1.jpg june/2.jpg') | {'L.txt': listing('may/1.jpg', 'june/2.jpg')}, 'june/2'),
        (tree('june/1.jpg may/2.jpg') | {'L.txt': listing('may/1.jpg', 'may/2.jpg')}, 'may/2'),
        (
            tree('b/img/1.jpg b/img/2.jpg') | {'L.txt': listing('a/img/1.jpg', 'b/img/2.jpg')},
            'b/img/2',
        ),
        (
            tree('june/1.jpg june/2.jpg') | {'L.txt': listing(r'C:\may\1.jpg', r'C:\june\2.jpg')},
            'june/2',
        ),
        (tree('may/gt_1.txt may/gt_2.txt may/2.jpg june/1.jpg'), 'may/2'),
        (tree('may/gt_1.txt may/gt_2.txt may/2.jpg june/1.jpg july/1.jpg'), 'may/2'),
        (tree('may/gt_1.txt june/1.jpg june/2.jpg june/gt_2.txt'), 'june/2'),
        (tree('may/gt_1.txt june/1.jpg june/gt_1.txt'), 'june/1'),
        (tree('gt/may/1.txt gt/may/2.txt img/may/2.jpg img/june/1.jpg'), 'img/may/2'),
        (tree('gt_may/1.txt gt_june/2.txt img_june/1.jpg img_june/2.jpg'), 'img_june/2'),
        (tree('june/a.jpg') | {'may/a.json': labelme(), 'june/a.json': labelme()}, 'june/a'),
        (tree('train/a.jpg') | {'train.json': coco(), 'test.json': coco()}, 'train/a'),
    ],
)
def test_labels_of_a_missing_image_do_not_go_to_another_folder(files, kept, tmp_path):
    assert paired(tmp_path, files) == (f'{kept}.jpg', 1)


def test_a_renamed_folder_must_be_named(tmp_path):
    files = {'june/1.jpg': None, 'Label.txt': listing('may/1.jpg')}
    with pytest.raises(LabelError, match=r'(?s)--images.*Labels without images: 1.*may/1\.jpg'):
        prepared(tmp_path, files)
    assert paired(tmp_path, files, images=tmp_path / 'source' / 'june') == ('june/1.jpg', 0)


@pytest.mark.parametrize(
    'files',
    [
        tree('gt/1.txt gt/2.txt part1/1.jpg part2/2.jpg'),
        tree('1.txt 2.txt 1.jpg more/2.jpg'),
        tree('gt/1/2/a.txt gt/2/1/a.txt img/1/2/a.jpg img/2/1/a.jpg'),
        tree('img/1.jpg img/2.jpg') | {'L.txt': listing('/old/place/1.jpg', '/old/place/2.jpg')},
        tree('1.jpg 2.jpg') | {'L.txt': listing('may/1.jpg', 'june/2.jpg')},
        tree('train/a.jpg train/b.jpg')
        | {'train/train.json': coco(), 'more/val.json': coco(file_name='b.jpg')},
        tree('a.jpg b.jpg') | {'a.json': labelme(), 'b.json': labelme()},
    ],
)
def test_images_in_other_folders_are_still_found(files, tmp_path):
    images = sorted(name for name in files if name.endswith('.jpg'))
    assert paired(tmp_path, files) == (' '.join(images), 0)


@pytest.mark.parametrize(
    ('label', 'image'),
    [('{}/gt_1.txt', '{}/1.jpg'), ('labels/{}/1.txt', 'images/{}/1.jpg'), (None, 'all/{}/1.jpg')],
)
@pytest.mark.slow
def test_pairing_takes_linear_time_when_names_repeat(label, image):
    def seconds(count):
        root, folders = Path('/set'), [f'batch_{number}' for number in range(count)]
        images = [root / image.format(folder) for folder in folders]
        entries = [
            Entry(root / label.format(folder), icdar.READER, Page([]))
            if label
            else Entry(root / 'Label.txt', paddle.READER, Page([], f'{folder}/1.jpg'))
            for folder in folders
        ]
        start = time.process_time()
        assert pair(entries, ImageIndex(images, (root, root)), False) == [[i] for i in images]
        return time.process_time() - start

    # A full garbage collection may fall into either run.
    assert min(seconds(1600), seconds(1600)) < 30 * seconds(200)
