"""What a result and the command give besides polygons."""

import json
import os
import resource
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import detect, read_labels, same_outlines
from PIL import Image

from dbnetpp_plugin import TextDetector
from dbnetpp_plugin.files import append_line
from dbnetpp_plugin.inference import writers
from dbnetpp_plugin.preparation.pipeline import prepare


@pytest.fixture
def folder(page, tmp_path):
    (tmp_path / 'in').mkdir()
    for name in ('a', 'b\n<i>"', 'c'):
        Image.fromarray(page[0]).save(tmp_path / 'in' / f'{name}.png')
    return tmp_path / 'in'


def test_boxes_quads_and_a_threshold_per_call(page, detector):
    found = detector(page[0])
    corners = found.boxes[:, [0, 1, 2, 1, 2, 3, 0, 3]]
    assert same_outlines(corners, page[1]) and same_outlines(found.quads, page[1])
    assert np.abs(found.quads.reshape(-1, 8) - corners).max() < 4
    threshold = float(np.median(found.scores))
    fewer = detector(page[0], score_thr=threshold)
    assert np.array_equal(fewer.boxes, found.boxes[found.scores >= threshold])
    assert len(detector(page[0])) == 8


def test_the_mask_covers_all_ink_and_a_margin_widens_it_and_the_crops(page, detector):
    found = detector(page[0])
    assert found.mask()[page[0][..., 0] < 255].all() and found.mask().mean() < 0.15
    assert found.mask(0).sum() < found.mask().sum() < found.mask(1).sum()
    tight, wide = found.crops(0)[0], found.crops(0.5)[0]
    assert np.subtract(wide.shape, tight.shape)[:2] == pytest.approx(len(tight), abs=1.5)
    with pytest.raises(ValueError, match='margin'):
        found.mask(-1)


def test_an_image_without_text_has_empty_results(detector):
    found = detector(np.zeros((40, 50), np.uint8))
    assert (found.boxes.shape, found.quads.shape, found.crops()) == ((0, 4), (0, 4, 2), [])
    assert not found.mask().any() and not found.draw().any()


def test_coco_feeds_prepare_and_replaces_no_file(folder, page, tmp_path, capsys):
    detect(capsys, folder, '--coco', tmp_path / 'found.json')
    prepare(tmp_path / 'found.json', tmp_path / 'data')
    polygons = [
        [i['polygon'] for i in image['instances']] for image in read_labels(tmp_path / 'data')
    ]
    assert [same_outlines(each, page[1]) for each in polygons] == [True] * 3
    with pytest.raises(SystemExit, match='1'):
        detect(capsys, folder, '--coco', tmp_path / 'found.json')


def test_hocr_nests_words_in_lines_and_masks_take_the_margin(folder, tmp_path, capsys):
    options = ['--hocr', tmp_path / 'hocr', '--masks', tmp_path / 'masks', '--margin', '1']
    record = detect(capsys, folder, *options)[1]
    (hocr_page,) = ElementTree.parse(record['hocr']).find('{*}body')
    assert '<i>\\".png"; bbox 0 0 600 400' in hocr_page.get('title')
    owners = [index for index, line in enumerate(hocr_page) for _ in line]
    assert owners == record['line_indices'] and hocr_page[0][0].get('class') == 'ocrx_word'
    expected = TextDetector(short_side=400)(record['image']).mask(1)
    assert np.array_equal(Image.open(record['masks']), expected)


def test_ppocrlabel_finds_every_image_in_its_cache(folder, tmp_path, capsys):
    detect(capsys, folder, '--ppocrlabel', tmp_path / 'labels')
    lines = (tmp_path / 'labels' / 'Label.txt').read_text()
    assert (tmp_path / 'labels' / 'Cache.cach').read_text() == lines
    names = [name for name, _ in (line.split('\t') for line in lines.splitlines())]
    assert [(tmp_path / name).exists() for name in names] == [True] * 3


def test_a_stopped_run_goes_on_without_duplicates(folder, tmp_path, capsys, monkeypatch):
    results, save = tmp_path / 'results.jsonl', writers.WRITERS['ppocrlabel']
    options = [folder, '--output', results, '--crops', tmp_path / 'crops']
    options += ['--ppocrlabel', tmp_path / 'labels', '--coco', tmp_path / 'all.json']

    def stop_at_c(found, where):
        path = save(found, where)
        if Path(found.path).stem == 'c':
            raise KeyboardInterrupt
        return path

    with monkeypatch.context() as patch, pytest.raises(SystemExit, match='130'):
        patch.setitem(writers.WRITERS, 'ppocrlabel', stop_at_c)
        detect(capsys, *options)
    assert capsys.readouterr().err == 'dbnetpp: interrupted\n'
    detect(capsys, *options)
    assert len(results.read_text().splitlines()) == len([*(tmp_path / 'crops').iterdir()]) == 3
    assert len((tmp_path / 'labels' / 'Label.txt').read_text().splitlines()) == 3
    assert len(json.loads((tmp_path / 'all.json').read_text())['images']) == 3


def test_a_line_that_was_cut_is_written_again_and_other_files_are_left(folder, tmp_path, capsys):
    detect(capsys, folder, '--output', results := tmp_path / 'results.jsonl')
    whole = results.read_bytes()
    results.write_bytes(whole[:-40])
    detect(capsys, folder, '--output', results)
    assert results.read_bytes() == whole
    results.write_text('My notes')
    with pytest.raises(SystemExit, match='1'):
        detect(capsys, folder, '--output', results)
    assert results.read_text() == 'My notes'


def test_a_full_disk_leaves_nothing_cut(folder, tmp_path, capsys):
    (tmp_path / 'lines').write_text('first\n')
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500, limits[1]))
    try:
        with pytest.raises(SystemExit, match='1'):
            detect(capsys, folder, '--labelme', tmp_path / 'out', '--draw', tmp_path / 'out')
        with pytest.raises(OSError, match='too large'):
            append_line(tmp_path / 'lines', 'long' * 200)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not os.listdir(tmp_path / 'out')  # noqa: PTH208
    assert (tmp_path / 'lines').read_text() == 'first\n'
