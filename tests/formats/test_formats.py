import base64
import csv
import io
import json
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import read_labels, shared
from label_files import (
    CURVE,
    FOURTEEN,
    OTHER_QUAD,
    QUAD,
    coco,
    instances_in,
    labelme,
    matlab,
    photo,
    points,
    prepared,
    row,
)

from dbnetpp_plugin.extras import InstallError
from dbnetpp_plugin.formats import base
from dbnetpp_plugin.formats.base import LabelError
from dbnetpp_plugin.preparation.pipeline import prepare

BOTH = [(QUAD, 'OPEN', False), (OTHER_QUAD, '###', True)]
CURVED = [(CURVE, "it's,2", False), (OTHER_QUAD, '#', True)]
OFFSETS = [value - (20, 30)[index % 2] for index, value in enumerate(FOURTEEN)]
TEXT_SAMPLES = {
    'icdar': ('gt_a.txt', row(QUAD, 'OPEN') + row(OTHER_QUAD, '###'), BOTH),
    'mlt': ('a.txt', row(QUAD, 'Latin,OPEN') + row(OTHER_QUAD, 'None,###'), BOTH),
    'ctw1500 original': ('a.txt', row([20, 30, 140, 60], OFFSETS), [(FOURTEEN, '', False)]),
    'ctw1500 revised': (
        'a.txt',
        row(FOURTEEN, '####1,000') + row(FOURTEEN, '#######'),
        [(FOURTEEN, '1,000', False), (FOURTEEN, '###', True)],
    ),
    'ctw1500 xml': (
        'a.xml',
        f'<Annotations>\n<image><box><label>A&amp;B</label><segs>{row(FOURTEEN)}</segs></box></image></Annotations>',
        [(FOURTEEN, 'A&B', False)],
    ),
    'totaltext official': (
        'poly_gt_a.txt',
        "x: [[ 20  70 120\n 110  70  30]], y: [[50 30 50 70 52 70]], ornt: [u'c'],\n"
        ' transcriptions: [u"it\'s,2"]\n'
        "x: [[130 180 180 130]], y: [[70 70 90 90]], ornt: [u'#'], transcriptions: [u'#']\n",
        CURVED,
    ),
    'totaltext rows': ('a.jpg.txt', row(CURVE, "it's,2") + row(OTHER_QUAD, '#'), CURVED),
    'td500': (
        'a.gt',
        '0 0 20 30 100 30 0.0\n1 1 145 55 20 50 1.5707963\n',
        [(QUAD, '', False), (OTHER_QUAD[2:] + OTHER_QUAD[:2], '', True)],
    ),
    'paddle': (
        'Label.txt',
        'some folder\\a.jpg\t'
        + json.dumps([dict(transcription=t, points=points(p)) for p, t, _ in BOTH])
        + '\n',
        BOTH,
    ),
    'paddle json': (
        'train.json',
        'a.jpg\t' + json.dumps([dict(transcription=t, points=points(p)) for p, t, _ in BOTH]),
        BOTH,
    ),
    'wildreceipt': (
        'labels.txt',
        json.dumps(
            dict(
                file_name='a.jpg',
                annotations=[dict(box=QUAD, text='a', label=1), dict(box=QUAD, text='', label=0)],
            )
        ),
        [(QUAD, 'a', False), (QUAD, '', True)],
    ),
    'yolo': ('a.txt', '0 0.35 0.45 0.5 0.3\n', [(QUAD, '', False)]),
    'labelme': (
        'a.json',
        json.dumps(labelme(*[dict(label=t, points=points(p)) for p, t, _ in BOTH]), indent=1),
        BOTH,
    ),
    'coco': (
        'instances.json',
        json.dumps(coco(dict(segmentation=[CURVE]), dict(bbox=[130, 70, 50, 20], iscrowd=1))),
        [(CURVE, '', False), (OTHER_QUAD, '', True)],
    ),
    'funsd': (
        'a.json',
        json.dumps(
            dict(
                form=[
                    dict(
                        words=[
                            dict(box=[20, 30, 120, 60], text='#'),
                            dict(box=[130, 70, 180, 90], text=''),
                        ]
                    )
                ]
            )
        ),
        [(QUAD, '#', False), (OTHER_QUAD, '', True)],
    ),
    'mmocr': (
        'labels.json',
        json.dumps(
            dict(data_list=[dict(img_path='a.jpg', instances=[dict(polygon=QUAD, ignore=True)])])
        ),
        [(QUAD, '', True)],
    ),
}
SAVED_AS = {
    'clean': lambda text: text,
    'Windows': lambda text: '\ufeff' + text.replace('\n', '\r\n'),
    'old Mac': lambda text: text.replace('\n', '\r'),
    'blank rows and spaces': lambda text: '\n' + text.replace('\n', ' \n\n'),
}


@pytest.mark.parametrize('saved_as', SAVED_AS)
@pytest.mark.parametrize('sample', TEXT_SAMPLES)
def test_each_format_is_recognised_and_read(sample, saved_as, tmp_path):
    name, text, expected = TEXT_SAMPLES[sample]
    strays = {'.DS_Store': b'\0\1', f'._{name}': b'\0\5', 'README.txt': 'Labels, 2024\n'}
    report = prepared(tmp_path, {'A.JPG': None, name: SAVED_AS[saved_as](text), **strays})
    assert report.found.format == sample.split()[0]
    assert instances_in(tmp_path / 'out') == expected


def test_matlab_formats(tmp_path):
    table = [['x:', np.int16([p[::2]]), 'y:', np.int16([p[1::2]]), t, 'c'] for p, t, _ in CURVED]
    prepared(tmp_path / 'a', {'a.jpg': None, 'poly_gt_a.mat': matlab(polygt=table)})
    assert instances_in(tmp_path / 'a' / 'out') == CURVED
    boxes = np.float32([points(QUAD), points(OTHER_QUAD)]).T
    synthtext = matlab(
        imnames=[['1/a.jpg', '2/a.jpg']],
        wordBB=[[boxes, boxes[..., 0]]],
        txt=[[['one\ntwo '], ['x']]],
    )
    prepared(tmp_path, {'1/a.jpg': None, '2/a.jpg': None, 'gt.mat': synthtext})
    assert instances_in(tmp_path / 'out') == [
        (QUAD, 'one', False),
        (OTHER_QUAD, 'two', False),
        (QUAD, 'x', False),
    ]


@pytest.mark.parametrize(
    'text', ['1,000', '2024', '1,000,000', '12,50', '900,950,abc', 'a;b', '#1', '']
)
@pytest.mark.parametrize('polygon', [QUAD, CURVE], ids=['quads', 'polygons'])
def test_a_transcription_is_never_read_as_coordinates(text, polygon, tmp_path):
    polygon = [value + 300 for value in polygon]
    text = text.replace('900,950', '1900,1950')
    files = {'a.jpg': photo(size=(500, 400)), 'a.txt': row(polygon, text) + row(polygon, 'word')}
    prepared(tmp_path, files)
    assert instances_in(tmp_path / 'out')[0] == (polygon, text, False)


def test_numbers_that_may_be_either_are_settled_by_format(tmp_path):
    files = {'a.jpg': None, 'a.txt': row(QUAD, '12,45,67')}
    with pytest.raises(LabelError, match=r"a\.txt, line 1: '12,45,67' may be.*--format icdar"):
        prepared(tmp_path, files)
    for name, expected in [('sroie', (QUAD, '12,45,67')), ('totaltext', ([*QUAD, 12, 45], '67'))]:
        prepared(tmp_path, files, format=name)
        assert instances_in(tmp_path / 'out') == [(*expected, False)]


@pytest.mark.parametrize(
    ('line', 'expected'),
    [
        (
            '20.0, 30, 120, 30, 120, 60.5, 20, 60, A B ',
            ([20, 30, 120, 30, 120, 60.5, 20, 60], 'A B'),
        ),
        ('20;30;120;30;120;60;20;60;a,b', (QUAD, 'a,b')),
        ('20\t30\t120\t30\t120\t60\t20\t60\ta', (QUAD, 'a')),
        (row(QUAD, '"1,5 ""kg"""'), (QUAD, '1,5 "kg"')),
        (row(QUAD), (QUAD, '')),
        ('20;30;120;30;120;60,5;20;60;1,5', ([20, 30, 120, 30, 120, 60.5, 20, 60], '1,5')),
        ('"' + row(QUAD, 'a').strip().replace(',', '","') + '",""', (QUAD, 'a')),
        (row(QUAD, '"two\nlines"'), (QUAD, 'two\nlines')),
        (row(QUAD, '"open'), (QUAD, '"open')),
        (row(QUAD, 0, '"a,b"'), (QUAD, 'a,b')),
        ('sep=,\nMay 2024\nx1,y1,x2,y2,x3,y3,x4,y4,text\n' + row(QUAD, 'a'), (QUAD, 'a')),
        (row(list(range(9))) + row(QUAD, 'a'), (QUAD, 'a')),
        (f'```csv\n{row(QUAD, "a")}# checked\n```', (QUAD, 'a')),
        (row(CURVE), (CURVE, '')),
        (row(QUAD, 'café').encode('latin-1'), (QUAD, 'caf\ufffd')),
    ],
)
def test_rows_as_people_type_them(line, expected, tmp_path):
    prepared(tmp_path, {'a.jpg': None, 'a.txt': line})
    assert instances_in(tmp_path / 'out') == [(*expected, False)]


@pytest.mark.parametrize(
    'corners', [[20, 30, 120, 60], [120, 60, 20, 30], [20, 60, 120, 30], [120, 30, 20, 60]]
)
def test_a_labelme_rectangle_dragged_from_any_corner(corners, tmp_path):
    shape = dict(label='a', points=points(corners), shape_type='rectangle')
    prepared(tmp_path, {'a.jpg': None, 'a.json': labelme(shape)})
    assert instances_in(tmp_path / 'out') == [(QUAD, 'a', False)]


def test_labelme_circles_lines_flags_and_embedded_images(tmp_path):
    shapes = [
        dict(points=[[50, 50], [50, 70]], shape_type='circle'),
        dict(points=points(QUAD), shape_type='linestrip'),
        dict(points=points(QUAD), flags=dict(ignore=True)),
    ]
    prepared(tmp_path, {'a.json': labelme(*shapes, imageData=base64.b64encode(photo()).decode())})
    (image,) = read_labels(tmp_path / 'out')
    assert image['instances'][0]['bbox'] == [30, 30, 70, 70]
    assert [instance['ignore'] for instance in image['instances']] == [False, True, True]
    assert (tmp_path / image['img_path']).read_bytes() == photo()


@pytest.mark.parametrize(
    ('name', 'content', 'message'),
    [
        ('a.txt', row(QUAD, 'a') + '\n1,2,3,4,5,6,7,b', 'line 3: it starts with 7 numbers'),
        ('a.txt', 'x1,x2,x3,x4,y1\n' + row(QUAD, 'a'), 'line 1: the columns must start with x1'),
        ('a.txt', 'id,x1,y1,x2,y2\n' + row(1, QUAD, 'a'), 'line 1: the columns must start'),
        ('a.txt', row('#REF!', QUAD[1:], 'a') + row(QUAD, 'a'), 'line 1: it starts with 0'),
        ('a.txt', '20;30;1.200;30;1.200;60;20;60;a', '1.200 may have decimals or thousands'),
        ('a.txt', row(CURVE, 'a') + row(QUAD, '12,50'), 'line 2: 12,50 may be a point or the'),
        ('a.txt', row(QUAD[:4], '###') + row(QUAD[:4], 'a'), 'line 1: it starts with 4 numbers'),
        ('a.txt', row([value / 200 for value in QUAD], 'a'), 'are all 1.5 or less'),
        ('a.txt', '0 0.5 0.5 0.2 0.1 0.9', 'line 1: .*a confidence or an angle'),
        ('a.txt', '0 0.5 0.5 0.2 0.1\n0 50 50 20 10', 'line 2: its numbers are not shares'),
        (
            'a.xml',
            '<annotation><object><name>a</name></object></annotation>',
            'object 1: it has no',
        ),
        ('a.xml', '<annotations><track/></annotations>', 'CVAT for images'),
        ('a.xml', '<annotations><image name="a"><star/></image></annotations>', 'a: the shape'),
        ('a.json', labelme(dict(points=[[1, 2]], shape_type='star')), "'star' is unknown"),
        ('a.json', coco(dict(bbox=[50, 50, 20, 10, 45])), 'its bbox has 5 numbers'),
        ('a.json', [dict(ocr='a.jpg', bbox=[dict(original_width=9)])], 'not as JSON-MIN'),
        ('a.txt', row(QUAD[:-1], '1e99', 'a'), 'line 1: a coordinate is not a number within'),
        ('a.txt', row(QUAD, 'a').encode('utf-16'), 'not UTF-8'),
        (
            'a.txt',
            row(CURVE, 'a') + row(CURVE, '25,100'),
            'may be a point or the transcription',
        ),
        ('a.txt', row(CURVE, 'a') + row([1, 2, 'n/a'], CURVE), 'line 2: field 3 is not'),
        ('a.txt', row(list(range(300, 332))), 'offsets do not fit'),
        ('a.txt', row(QUAD, 'Latin,a') + row(QUAD, 'b'), 'line 2: a script'),
        (
            'a.txt',
            "x: [[1 2 3]], y: [[1 2]], ornt: [u'h'], transcriptions: [u'a']",
            'line 1: it has 3 values of x',
        ),
        ('a.gt', '0 0 20 30 100 30 0\n1 0 20', 'line 2: it has 3 numbers'),
        ('a.xml', '<a><box><segs>1,2</segs>', 'no element found'),
        ('a.json', '{"shapes": [{"points": [[1, 2], [3]]}]}', 'shape 1: a point is not'),
        ('a.json', '{"shapes": [\n{"points": ', 'line 2'),
        ('a.json', labelme(dict(label='a')), "shape 1: the field 'points' is missing"),
        ('a.json', labelme(dict(points=[[1, 2]] * 10_001)), 'the limit is 10000'),
        ('a.json', labelme(imageWidth=400, imageHeight=200), 'image of 400×200, but .* is 200×100'),
        ('a.json', coco(dict(segmentation=[QUAD]), id=8), 'annotation 1: no image has the id 7'),
        ('a.json', coco(dict(bezier_pts=[], bbox=[1, 2, 3, 4])), 'Bézier'),
        ('a.txt', row(CURVE[:8], '', CURVE[9:], 'a'), 'line 1: field 9 is not a coordinate'),
        ('a.txt', 'a.jpg\t[]b.jpg\t[]', 'line 1: more follows'),
        ('a.txt', 'a.jpg\t[]\nb.jpg\t[{"points": }]', 'line 2: Expecting value'),
    ],
)
def test_what_is_broken_is_named_with_its_place_and_cause(name, content, message, tmp_path):
    with pytest.raises(LabelError, match=rf'{name}.*{message}'):
        prepared(tmp_path, {'a.jpg': None, name: content})
    assert not (tmp_path / 'out').exists()


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with pytest.raises(LabelError, match='the limit is 16 MiB'):
        prepared(
            tmp_path, {'a.jpg': None, 'a.txt': row(QUAD, 'a').ljust((base.SMALL_FILE << 20) + 1)}
        )


def test_several_formats_need_a_choice(tmp_path):
    files = {'a.jpg': None, 'a.txt': row(QUAD, 'a'), 'a.json': labelme()}
    with pytest.raises(LabelError, match='several formats'):
        prepared(tmp_path, files)
    assert prepared(tmp_path, files, format='labelme').counts['train']['instances'] == 0
    with pytest.raises(ValueError, match='--format must be one of'):
        prepared(tmp_path, files, format='dota')


def test_format_reads_what_is_not_recognised(tmp_path):
    prepared(tmp_path, {'a.jpg': None, 'a.txt': row(QUAD, 'Thai,a')}, format='mlt')
    assert instances_in(tmp_path / 'out') == [(QUAD, 'a', False)]


def test_numbers_and_flags_saved_as_text(tmp_path):
    prepared(
        tmp_path, {'a.jpg': None, 'b.json': coco(dict(bbox=['20', '30', '100', '30'], iscrowd='0'))}
    )
    assert instances_in(tmp_path / 'out') == [(QUAD, '', False)]


@pytest.mark.parametrize(
    'line',
    [
        row(FOURTEEN, '"####a"').replace(',', ';'),
        row(FOURTEEN, '####a').replace(',', '\t'),
        f'a.jpg\t"[{{""transcription"": ""a"", ""points"": {points(FOURTEEN)}}}]"',
    ],
)
def test_files_saved_by_a_spreadsheet(line, tmp_path):
    prepared(tmp_path, {'a.jpg': None, 'a.txt': line})
    assert instances_in(tmp_path / 'out') == [(FOURTEEN, 'a', False)]


def test_six_real_photos_in_three_formats_agree(tmp_path):
    results = []
    for name in ('icdar2015', 'paddle', 'coco'):
        images = shared('formats/icdar2015/ch4_training_images')
        prepare(shared(f'formats/{name}'), tmp_path / name, images=images)
        labels = read_labels(tmp_path / name)
        results.append(
            {
                Path(i['img_path']).name: [(x['polygon'], x['ignore']) for x in i['instances']]
                for i in labels
            }
        )
    assert results[0] == results[1] == results[2]
    flags = [ignore for instances in results[0].values() for _, ignore in instances]
    assert (len(flags), sum(flags)) == (80, 45)


@pytest.mark.parametrize(
    ('source', 'images', 'expected'),
    [
        ('totaltext', None, (3, 39, 3)),
        ('totaltext/mat', 'totaltext/train_images', (3, 39, 3)),
        ('td500', None, (4, 4, 1)),
        ('ppocrlabel/train_data/Label.txt', None, (6, 6, 0)),
    ],
)
def test_real_samples_give_their_counts(source, images, expected, tmp_path):
    images = images and shared(f'formats/{images}')
    counts = prepare(shared(f'formats/{source}'), tmp_path, images=images).counts['train']
    assert (counts['images'], counts['instances'], counts['ignored']) == expected


@pytest.mark.parametrize(
    ('rows', 'first'),
    [
        (row(QUAD, '1,000') + row(QUAD, '###,'), '1,000'),
        (row(QUAD, 'a,,') + row(QUAD, '#,'), 'a'),
        (row(QUAD, 'Hello,') + row(QUAD, '###'), 'Hello,'),
        (row(QUAD, 0, '"a"') + row(QUAD, 1, '"###"'), 'a'),
        (row(QUAD, 0, '"12"') + row(QUAD, 1, '"blurred"'), '12'),
        (row(QUAD, 'Thai,a') + row(QUAD, 'Thai,###'), 'Thai,a'),
        (row(CURVE, 'a,b') + row(CURVE, '###,'), 'a,b'),
    ],
)
def test_dont_care_survives_padding_and_extra_columns(rows, first, tmp_path):
    prepared(tmp_path, {'a.jpg': None, 'a.txt': rows})
    (_, text, ignore), (_, _, is_second_ignored) = instances_in(tmp_path / 'out')
    assert (text, ignore, is_second_ignored) == (first, False, True)


def test_a_quoted_price_among_polygons_is_text(tmp_path):
    prepared(tmp_path, {'a.jpg': None, 'gt_a.txt': row(CURVE, '"a"') + row(QUAD, '"12,50"')})
    assert instances_in(tmp_path / 'out') == [(CURVE, 'a', False), (QUAD, '12,50', False)]


@pytest.mark.parametrize(
    ('name', 'content'),
    [('a.txt', '20 30 120 30 120 60 20 60 word 0'), ('a.json', {'regions': []}), ('a.hocr', '<p>')],
)
def test_an_unknown_format_is_called_that(name, content, tmp_path):
    with pytest.raises(LabelError, match=rf'{name} is in an unknown format.*coco, .*yolo') as error:
        prepared(tmp_path, {'a.jpg': None, 'README.txt': 'Notes ' * 20, name: content})
    assert 'UTF' not in str(error.value)


def test_scipy_is_asked_for_only_when_a_matlab_file_is_needed(tmp_path, monkeypatch):
    files = {'a.jpg': None, 'poly_gt_a.mat': matlab(polygt=[['x']])}
    monkeypatch.setitem(sys.modules, 'scipy.io', None)
    with pytest.raises(InstallError, match=r'poly_gt_a\.mat needs scipy.*\[matlab\]'):
        prepared(tmp_path, files)
    assert prepared(tmp_path, {'a.txt': row(CURVE, 'a')}).counts['train']['instances'] == 1
    with pytest.raises(InstallError):
        prepared(tmp_path, {'b.jpg': None, 'poly_gt_b.mat': files['poly_gt_a.mat']})


@pytest.mark.parametrize(
    ('cut_at', 'separator'), [('\t', ';'), (',', ','), (',', ';'), (',', '\t')]
)
def test_paddle_lines_that_a_spreadsheet_has_cut_into_cells(cut_at, separator, tmp_path):
    line = 'a.jpg\t' + json.dumps([dict(transcription='1,5 "kg"', points=points(QUAD))])
    csv.writer(file := io.StringIO(), delimiter=separator).writerow(
        [*line.split(cut_at), 'checked']
    )
    prepared(tmp_path, {'a.jpg': None, 'Label.txt': file.getvalue()})
    assert instances_in(tmp_path / 'out') == [(QUAD, '1,5 "kg"', False)]
