"""Files from the public repositories of labelling tools, where they are at hand."""

import numpy as np
import pytest
from helpers import shape_of, shared

from dbnetpp_plugin.formats.base import LabelError
from dbnetpp_plugin.formats.recognition import recognise
from dbnetpp_plugin.formats.shapes import scaled
from dbnetpp_plugin.images.loading import read_image
from dbnetpp_plugin.preparation.collection import collect, settle_frames


def pages(name):
    path = shared(f'formats/{name}')
    return list(recognise([path], lambda _: None)[path].read(path))


def items(name, tmp_path, format=None):
    found = collect(shared(f'formats/{name}'), None, tmp_path, format, False)
    settle_frames(found.items, None)
    return found.items


@pytest.mark.parametrize(
    ('name', 'format', 'images', 'instances'),
    [
        ('yolo/yolo', 'yolo', 1, 2),
        ('yolo/yolo_ultralytics_detection_with_list_of_names', 'yolo', 1, 2),
        ('yolo/yolo_ultralytics_segmentation', 'yolo', 1, 2),
        ('rolabelimg', 'voc', 1, 4),
        ('cvat/for_images', 'cvat', 2, 4),
    ],
)
def test_counts(name, format, images, instances, tmp_path):
    found = items(name, tmp_path)
    assert {item.reader.format for item in found} == {format}
    assert (len(found), sum(len(item.page.instances) for item in found)) == (images, instances)


def test_yolo_oriented_boxes_have_right_angles_in_pixels(tmp_path):
    (item,) = items('yolo/yolo_ultralytics_oriented_boxes', tmp_path)
    assert [instance.category for instance in item.page.instances] == ['label_2', 'label_4']
    for instance in item.page.instances:
        a, b, c, _ = np.reshape(instance.polygon, (4, 2))
        assert (b - a) @ (c - b) == pytest.approx(0, abs=1e-3)


def test_yolo_keypoints_are_not_corners():
    (page,) = pages('yolo/yolo_ultralytics_pose_two_values_per_point/labels/train/1.txt')
    assert shape_of(page.instances[0].polygon).bounds == pytest.approx(
        (0, 0.2, 0.267, 0.4), abs=1e-3
    )


def test_x_anylabeling_agrees_with_its_own_exports(tmp_path):
    def by_image(name, format):
        return [item.page.instances for item in items(f'xanylabeling/{name}', tmp_path, format)]

    for own, exported in zip(by_image('ocr', 'labelme'), by_image('ocr', 'paddle'), strict=True):
        for one, other in zip(own, exported, strict=True):
            assert one[:3] == (pytest.approx(other.polygon, abs=1), other.text, other.ignore)
    (own,), (exported,) = by_image('segments', 'labelme'), by_image('segments', 'yolo')
    for one, other in zip(own, exported, strict=True):
        assert one.category == other.category
        assert one.polygon == pytest.approx(other.polygon, abs=1)
    (own,), (exported,) = (pages(f'xanylabeling/kie/{n}.json') for n in ('zh_val_0', 'ppocr_kie'))
    assert own.instances == exported.instances


def test_the_same_boxes_as_voc_and_as_yolo():
    (voc,) = pages('xanylabeling/boxes/Annotations/demo.xml')
    (yolo,) = pages('xanylabeling/boxes/labels/demo.txt')
    for one, other in zip(voc.instances, yolo.instances, strict=True):
        assert one.category == other.category
        assert one.polygon == pytest.approx(scaled(other.polygon, voc.size), abs=1)


def test_a_rotated_cvat_box_lies_on_its_text(tmp_path):
    (item,) = items('cvat/rotated', tmp_path)
    left, top, right, bottom = map(round, shape_of(item.page.instances[2].polygon).bounds)
    assert bottom - top > 10 * (right - left)
    column = read_image(item.image)[top:bottom, left:right].mean(axis=2)
    assert min(part.std() for part in np.array_split(column, 5)) > 20
    with pytest.raises(LabelError, match='CVAT for images'):
        items('cvat/for_video', tmp_path)


def test_label_studio_agrees_with_the_corners_that_its_converter_gives():
    box = pages('labelstudio/data_obb.json')[0].instances[2]
    corners = [0.16814, 0.57436, 0.29991, 0.67217, 0.24395, 0.71772, 0.11219, 0.61991]
    assert (box.polygon, box.category) == (pytest.approx(corners, abs=1e-5), 'Butterfly')
    (page,) = pages('labelstudio/data_polygons.json')
    assert (page.image, len(page.instances[0].polygon)) == ('e97d4735-000000000025.jpg', 74)


@pytest.mark.parametrize(
    ('name', 'word'),
    [('paddle_curved/training_tiny.txt', '"points"'), ('wildreceipt/test.txt', '"box"')],
)
def test_json_lines(name, word):
    lines = shared(f'formats/{name}').read_text(encoding='utf-8').splitlines()
    assert [len(page.instances) for page in pages(name)] == [line.count(word) for line in lines]


def test_a_rolabelimg_box_has_the_corners_that_the_tools_screenshot_shows():
    (page,) = pages('rolabelimg/demo4.xml')
    corners = [810, 684, 629, 785, 247, 101, 428, 0]
    assert page.instances[0].polygon == pytest.approx(corners, abs=1)
