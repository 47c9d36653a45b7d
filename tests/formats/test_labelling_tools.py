"""The formats of labelling tools, on files that the tests make."""

import json
import math

import pytest
from helpers import read_labels
from label_files import (
    CURVE,
    OTHER_QUAD,
    QUAD,
    coco,
    instances_in,
    labelme,
    photo,
    points,
    prepared,
)

from dbnetpp_plugin.formats.base import LabelError

# A box of 50 by 10 about (100, 50), rotated clockwise by the angle of a 3-4-5 triangle.
UPRIGHT, ROTATED = [75, 45, 125, 55], [83, 31, 123, 61, 117, 69, 77, 39]
RADIANS = math.atan2(3, 4)
DEGREES = math.degrees(RADIANS)


def shares(polygon, whole=1):
    return [value * whole / (200, 100)[index % 2] for index, value in enumerate(polygon)]


def yolo_row(index, polygon):
    return ' '.join(map(str, [index, *shares(polygon)])) + '\n'


def tags(**children):
    return ''.join(f'<{name}>{value}</{name}>' for name, value in children.items())


def voc(*objects):
    size = tags(size=tags(width=200, height=100))
    return tags(annotation=tags(filename='a') + size + ''.join(tags(object=o) for o in objects))


def bndbox(box):
    return tags(**dict(zip(('xmin', 'ymin', 'xmax', 'ymax'), box, strict=True)))


def cvat(shapes, image='name="a.jpg"'):
    return tags(annotations=f'<meta/><image {image} width="200" height="100">{shapes}</image>')


def task(*values, image='a.jpg', **annotation):
    size = dict(original_width=200, original_height=100)
    result = [dict(id=v.pop('id', n), from_name='a', value=v, **size) for n, v in enumerate(values)]
    return dict(data=dict(ocr=image), annotations=[dict(result=result, **annotation)])


def percent_box(**more):
    return dict(x=10, y=30, width=50, height=30) | more


ROTATED_BOXES = {
    'yolo': ('a.txt', yolo_row(0, ROTATED)),
    'voc roLabelImg': (
        'a.xml',
        voc(tags(robndbox=tags(cx=100, cy=50, w=50, h=10, angle=RADIANS))),
    ),
    'voc CVAT': (
        'a.xml',
        voc(
            tags(
                bndbox=bndbox(UPRIGHT),
                attributes=tags(attribute=tags(name='rotation', value=DEGREES)),
            )
        ),
    ),
    'cvat': ('all.xml', cvat(f'<box xtl="75" ytl="45" xbr="125" ybr="55" rotation="{DEGREES}"/>')),
    'coco': (
        'all.json',
        coco(dict(segmentation=[], bbox=[75, 45, 50, 10], attributes=dict(rotation=DEGREES))),
    ),
    'labelstudio': ('all.json', [task(dict(x=41.5, y=31, width=25, height=10, rotation=DEGREES))]),
    'labelme': (
        'a.json',
        labelme(dict(points=points(ROTATED), shape_type='rotation', direction=RADIANS)),
    ),
}


@pytest.mark.parametrize('tool', ROTATED_BOXES)
def test_a_rotated_box_keeps_its_corners(tool, tmp_path):
    name, content = ROTATED_BOXES[tool]
    assert prepared(tmp_path, {'a.jpg': None, name: content}).found.format == tool.split()[0]
    assert instances_in(tmp_path / 'out') == [(ROTATED, '', False)]


@pytest.mark.parametrize(
    'names',
    [
        {'data.yaml': 'names:\n  0: no\n  1: "###"\n'},
        {'data.yaml': "nc: 2\nnames: [no, '###']\n"},
        {'labels/train/classes.txt': 'no\n###\n'},
        {'obj.names': 'no\r\n###'},
    ],
)
def test_yolo_boxes_segments_classes_and_splits(names, tmp_path):
    files = {'images/train/a.jpg': None, 'images/val/a.jpg': None, 'labels/val/a.txt': ''}
    files['labels/train/a.txt'] = yolo_row(0, CURVE) + yolo_row(1, [70, 45, 100, 30])
    report = prepared(tmp_path, files | names, classes=[])
    assert instances_in(tmp_path / 'out') == [(CURVE, '', False), (QUAD, '', True)]
    assert (report.classes, report.found.unused_files) == (['no'], [])
    assert report.counts['val']['without text'] == 1


@pytest.mark.parametrize(
    'line',
    [
        '0\t0.35\t0.45\t0.5\t0.3',
        '0,0.35,0.45,0.5,0.3',
        '0;0,35;0,45;0,5;0,3',
        '0.0 3.5e-01 4.5e-01 .5 .3',
    ],
)
def test_yolo_rows_saved_by_other_programs(line, tmp_path):
    prepared(tmp_path, {'a.jpg': None, 'a.txt': line})
    assert instances_in(tmp_path / 'out') == [(QUAD, '', False)]


def test_a_yaml_file_runs_no_code(tmp_path):
    text = f'names: !!python/object/apply:os.mkdir ["{tmp_path}/made"]'
    prepared(tmp_path, {'a.jpg': None, 'a.txt': yolo_row(0, QUAD), 'data.yaml': text})
    assert not (tmp_path / 'made').exists()
    with pytest.raises(LabelError, match=r'data\.yaml: it is not valid YAML'):
        prepared(tmp_path, {'data.yaml': 'names: [a'})


def test_voc_polygons_flags_and_lists_of_splits(tmp_path):
    corners = {f'{"xy"[i % 2]}{i // 2 + 1}': value for i, value in enumerate(CURVE)}
    files = {
        'Annotations/a.xml': voc(
            tags(name='OPEN', difficult=0, bndbox=bndbox(UPRIGHT), polygon=tags(**corners)),
            tags(name='text', difficult=1, bndbox=bndbox([20, 30, 120, 60])),
        ),
        'Annotations/b.xml': voc(),
        'ImageSets/Main/train.txt': 'a\n',
        'ImageSets/Main/trainval.txt': 'a\nb\n',
        'ImageSets/Main/val.txt': 'b\n',
    }
    report = prepared(tmp_path, files | {'JPEGImages/a.jpg': None, 'JPEGImages/b.jpg': None})
    assert instances_in(tmp_path / 'out') == [(CURVE, 'OPEN', False), (QUAD, 'text', True)]
    assert report.counts['val']['images'] == 1


def test_cvat_shapes_attributes_and_subsets(tmp_path):
    box = 'xtl="20" ytl="30" xbr="120" ybr="60"'
    outline = ';'.join(f'{x},{y}' for x, y in points(CURVE))
    shapes = f"""
        <polygon points="{outline}"><attribute name="Text">A&amp;B</attribute></polygon>
        <box {box}><attribute name="Wort">###</attribute></box>
        <box {box}><attribute name="illegible">true</attribute></box>
        <mask rle="0, 1000" left="130" top="70" width="50" height="20"/>
        <ellipse cx="100" cy="50" rx="40" ry="10" rotation="90"/>
        <tag label="receipt"/>"""
    files = {'images/Test/a.jpg': None, 'images/Train/a.jpg': None}
    prepared(tmp_path, files | {'annotations.xml': cvat(shapes, 'name="a.jpg" subset="Test"')})
    assert instances_in(tmp_path / 'out', 'test')[:4] == [
        (CURVE, 'A&B', False),
        (QUAD, '', True),
        (QUAD, '', True),
        (OTHER_QUAD, '', False),
    ]
    (image,) = read_labels(tmp_path / 'out', 'test')
    assert 'Test' in image['img_path'] and image['instances'][4]['bbox'] == [90, 10, 110, 90]


def test_coco_boxes_without_an_outline_and_text_among_the_attributes(tmp_path):
    annotations = [
        dict(segmentation=[[]], bbox=[20, 30, 100, 30], attributes=dict(text='a')),
        dict(segmentation=points(CURVE), attributes=dict(text='###')),
    ]
    prepared(tmp_path, {'a.jpg': None, 'all.json': coco(*annotations, id=7.0)})
    assert instances_in(tmp_path / 'out') == [(QUAD, 'a', False), (CURVE, '###', True)]


def test_x_anylabeling_keeps_the_text_in_the_description(tmp_path):
    shape = dict(label='text', points=points(QUAD), shape_type='rectangle', flags=None)
    shapes = [shape | dict(description=text, difficult=False) for text in ('a', '###')]
    prepared(tmp_path, {'a.jpg': None, 'a.json': labelme(*shapes)}, format='X-AnyLabeling')
    assert instances_in(tmp_path / 'out') == [(QUAD, 'a', False), (QUAD, '###', True)]


def test_label_studio_joins_the_results_of_a_region_and_skips_what_is_not_labelled(tmp_path):
    outline = dict(id='b', points=points(shares(CURVE, 100)))
    labelled = task(
        *(percent_box(id='a', **more) for more in ({}, dict(labels=['T']), dict(text=['OPEN']))),
        outline | dict(polygonlabels=['T']),
        outline | dict(text=['###']),
        dict(choices=['receipt']),
        updated_at='2025',
    )
    labelled['annotations'] += task(percent_box(), updated_at='2024')['annotations']
    tasks = [labelled, task(image='b.jpg', was_cancelled=True), dict(data=dict(ocr='c.jpg'))]
    report = prepared(tmp_path, {'a.jpg': None, 'b.jpg': None, 'all.json': tasks}, classes=[])
    assert instances_in(tmp_path / 'out') == [(QUAD, 'OPEN', False), (CURVE, '###', True)]
    assert (report.classes, len(report.found.unlabelled_images)) == (['T'], 1)


@pytest.mark.parametrize(
    ('url', 'name'),
    [
        ('/data/upload/3/e97d4735-my_photo_1.jpg', 'images/my photo (1).jpg'),
        ('/data/upload/3/e97d4735-a.jpg', 'images/e97d4735-a.jpg'),
        ('/data/local-files/?d=scans/%E6%94%B6%20a.jpg', 'images/收 a.jpg'),
        ('s3://bucket/scans/a.jpg?signature=1', 'a.jpg'),
    ],
)
def test_label_studio_images_are_found_by_their_own_names_even_if_resized(url, name, tmp_path):
    prepared(tmp_path, {name: photo(size=(400, 200)), 'all.json': [task(percent_box(), image=url)]})
    assert instances_in(tmp_path / 'out') == [([2 * value for value in QUAD], '', False)]


def test_json_is_recognised_after_a_long_first_polygon(tmp_path):
    result = dict(value=dict(points=points(shares(CURVE, 100))), from_name='a')
    tasks = [dict(annotations=[dict(result=[result])], data=dict(image='a.jpg'))]
    prepared(tmp_path, {'a.jpg': None, 'all.json': json.dumps(tasks, indent=80)})
    assert instances_in(tmp_path / 'out') == [(CURVE, '', False)]
