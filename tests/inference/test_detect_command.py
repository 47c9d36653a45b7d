import json
import subprocess

import numpy as np
import pytest
from helpers import ENV, detect, read_labels, same_outlines
from PIL import Image

from dbnetpp_plugin import bundled
from dbnetpp_plugin.preparation.pipeline import prepare


@pytest.fixture
def photos(page, tmp_path):
    """Equal names, and a photo that is stored sideways."""
    exif, root = Image.Exif(), tmp_path / 'my 照片'
    exif[0x0112] = 6
    (root / 'more').mkdir(parents=True)
    Image.fromarray(np.rot90(page[0])).save(root / 'a.JPG', exif=exif)
    Image.fromarray(page[0]).save(root / 'a.png')
    Image.fromarray(page[0]).save(root / 'more' / 'a.png')
    (root / 'notes.txt').write_text('not an image')
    return root


@pytest.mark.parametrize('model', [[], ['--model', bundled.WEIGHTS, '--device', 'cpu']])
@pytest.mark.slow
def test_a_broken_file_is_named_and_the_rest_go_on(model, photos, page):
    (photos / 'b.jpg').write_bytes(b'broken')
    command = ['dbnetpp', 'detect', photos, 'absent.png', '--short-side', '400', *model]
    done = subprocess.run(command, env=ENV, capture_output=True, text=True)
    records = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 1 and 'b.jpg' in done.stderr and 'absent.png' in done.stderr
    assert [r['image'] for r in records] == [
        str(photos / n) for n in ('a.JPG', 'a.png', 'more/a.png')
    ]
    assert all(same_outlines(r['polygons'], page[1]) and len(r['scores']) == 8 for r in records)


def test_no_output_replaces_a_file_or_is_read_as_an_input(photos, capsys):
    options = ['--draw', photos / 'drawn', '--crops', photos / 'crops', '--quads', '--no-tiles']
    records = detect(capsys, photos, *options) + detect(capsys, photos, *options)
    assert len({r['draw'] for r in records}) == len({r['crops'] for r in records}) == 6
    assert {Image.open(record['draw']).size for record in records} == {(600, 400)}
    strips = [Image.open(path) for path in (photos / 'crops').glob('*/*.png')]
    assert len(strips) == 48 and all(strip.width > 1.5 * strip.height for strip in strips)


@pytest.mark.parametrize('tool', ['labelme', 'ppocrlabel'])
def test_labels_to_correct_feed_prepare(tool, photos, page, tmp_path, capsys):
    detect(capsys, photos, f'--{tool}', tmp_path / 'labels')
    prepare(tmp_path / 'labels', tmp_path / 'data')
    images = read_labels(tmp_path / 'data')
    assert [(image['width'], image['height']) for image in images] == [(600, 400)] * 3
    for image in images:
        assert same_outlines([i['polygon'] for i in image['instances'] if not i['ignore']], page[1])


def test_each_page_of_a_tiff_gets_a_line(page, tmp_path, capsys):
    blank = Image.new('1', (300, 300), 1)
    Image.fromarray(page[0]).save(tmp_path / 'a.tif', save_all=True, append_images=[blank])
    records = detect(capsys, tmp_path / 'a.tif', '--draw', tmp_path, '--score-thr', '0.4')
    assert [(record['page'], len(record['scores'])) for record in records] == [(1, 8), (2, 0)]
    assert (tmp_path / 'a-page2.png').exists()


@pytest.mark.parametrize(
    ('arguments', 'message'),
    [
        (['empty'], 'holds no images'),
        (['a.png', '--model', 'absent.pth'], 'absent.pth does not exist'),
        (['a.png', '--model', 'bad.onnx'], 'bad.onnx cannot be used'),
        (['a.png', '--labelme', '.'], 'a folder of their own'),
        (['a.png', '--draw', 'bad.onnx'], '--draw failed for a.png'),
        (['a.png', '--precision', 'int4'], 'precision must be'),
    ],
)
def test_mistakes(arguments, message, photos, monkeypatch, capsys):
    monkeypatch.chdir(photos)
    (photos / 'empty').mkdir()
    (photos / 'bad.onnx').write_text('no model')
    with pytest.raises(SystemExit, match='1'):
        detect(capsys, *arguments)
    assert message in capsys.readouterr().err
