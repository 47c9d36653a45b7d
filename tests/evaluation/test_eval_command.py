import base64
import io
import json
import re
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

from dbnetpp_plugin import bundled, cli
from dbnetpp_plugin.formats.base import rectangle
from dbnetpp_plugin.formats.mmocr_json import metainfo_for

SIZE = (200, 120)
TOP, MIDDLE, BOTTOM = (rectangle(10, top, 110, top + 20) for top in (10, 50, 90))
HALVES = [rectangle(10, 10, 58, 30), rectangle(62, 10, 110, 30)]
SAVED = ('--predictions', 'found.jsonl')


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_image(path, orientation=1):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.new('RGB', SIZE, 'white').save(path, exif=exif)


def write_split(images, split='test', classes=(), text='word', orientation=1):
    """With `classes`, an image's labels take them in turn."""
    records = []
    for name, polygons in images.items():
        write_image(f'set/{name}', orientation)
        instances = [
            dict(polygon=polygon, ignore=False, text=text, bbox_label=index * bool(classes))
            for index, polygon in enumerate(polygons)
        ]
        records.append(dict(img_path=name, width=SIZE[0], height=SIZE[1], instances=instances))
    content = dict(metainfo=metainfo_for(classes), data_list=records)
    Path(f'set/textdet_{split}.json').write_text(json.dumps(content))


def write_icdar(image, *polygons, orientation=1):
    write_image(image, orientation)
    rows = [','.join(f'{value:g}' for value in polygon) + ',word\n' for polygon in polygons]
    Path(image).with_suffix('.txt').write_text(''.join(rows))


def line(image, polygons, **fields):
    points = [np.reshape(polygon, (-1, 2)).tolist() for polygon in polygons]
    return dict(image=image, size=SIZE, polygons=points, scores=[0.9] * len(points)) | fields


def save(*lines, path='found.jsonl'):
    Path(path).write_text(''.join(f'{json.dumps(each)}\n' for each in lines))


@pytest.fixture
def run(capsys):
    def run(*arguments):
        cli.main(['eval', *arguments])
        return capsys.readouterr().out

    return run


@pytest.fixture
def refusal(capsys):
    def refusal(*arguments):
        with pytest.raises(SystemExit, match='1'):
            cli.main(['eval', *arguments])
        return capsys.readouterr().err

    return refusal


def row(output, name='found.jsonl'):
    """The threshold, precision, recall, F, and F at IoU 0.75; a class has the middle three."""
    return [float(cell) for cell in re.search(f'^ *{name}  (.*)', output, re.M)[1].split()]


class Page(HTMLParser):
    def __init__(self, path='eval_report.html'):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(Path(path).read_text(encoding='utf-8'))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append(data)

    def all(self, wanted):
        return [attributes for tag, attributes in self.tags if tag == wanted]


def test_figures_are_printed_and_reported(run):
    write_split({'a.jpg': [TOP, MIDDLE, BOTTOM], 'b.jpg': [TOP]})
    short, stray = rectangle(10, 50, 75, 70), rectangle(150, 10, 190, 30)
    save(line('set/a.jpg', [TOP, short, stray], scores=[0.9, 0.8, 0.4]), line('set/b.jpg', [TOP]))
    assert row(run('set', *SAVED)) == [0.4, 0.75, 0.75, 0.75, 0.5]
    assert row(run('set', *SAVED, '--score-thr', '0.8')) == [0.8, 1, 0.75, 0.8571, 0.5714]
    page = Page()
    assert len(page.all('svg')) == 5
    assert {'0.8571', '1 missed', '16 to 32 px', 'labels: 4', '0.75'} <= {*page.texts}
    assert 'Best here: 0.857 at 0.42.' in page.texts
    (picture,) = page.all('img')
    assert picture['alt'] == 'a.jpg'
    assert Image.open(io.BytesIO(base64.b64decode(picture['src'].split(',')[1]))).format == 'JPEG'


def test_deteval_credits_pieces_and_lines_are_suggested(run):
    write_split({'a.jpg': [TOP]})
    save(line('set/a.jpg', HALVES))
    assert row(run('set', *SAVED))[1:] == [0, 0, 0, 0]
    output = run('set', *SAVED, '--protocol', 'deteval')
    assert row(output)[1:] == [0.8, 0.8, 0.8] and '--unit line' in output


def test_two_are_compared_and_the_worst_images_come_first(run):
    write_split({'a.jpg': [TOP], 'b.jpg': [TOP, MIDDLE]})
    save(line('set/a.jpg', [TOP]), line('set/b.jpg', [TOP, MIDDLE]))
    save(line('set/a.jpg', []), line('set/b.jpg', []), path='none.jsonl')
    both = ('set', *SAVED, '--predictions', 'none.jsonl')
    output = run(*both, '--worst', '1', '--report', 'new/both.html')
    assert (row(output)[3], row(output, 'none.jsonl')[3]) == (1, 0)
    page = Page('new/both.html')
    assert [picture['alt'] for picture in page.all('img')] == ['b.jpg', 'b.jpg']
    assert len(page.all('polyline')) == 6
    run(*both, '--worst', '0')
    assert not Page().all('img') and 'word' not in Page().texts


def test_classes_are_paired_by_name(run):
    write_split({'a.jpg': [TOP, MIDDLE]}, classes=['body', 'title'])
    save(line('set/a.jpg', [TOP, MIDDLE], classes=['title', 'title']))
    output = run('set', *SAVED)
    assert row(output)[3] == 0.5 and '1 wrong class' in Page().texts
    assert (row(output, 'body'), row(output, 'title')) == ([0, 0, 0], [0.5, 1, 0.6667])
    save(line('set/a.jpg', [TOP, MIDDLE], classes=['price', 'price']))
    output = run('set', *SAVED)
    assert row(output)[3] == 1 and 'Classes are not scored' in output


@pytest.mark.parametrize('orientation', range(1, 9))
def test_saved_outlines_are_mapped_to_the_stored_pixels(orientation, run):
    write_split({'a.jpg': [TOP]}, orientation=orientation)
    marked = Image.new('L', SIZE)
    marked.paste(255, (10, 10, 110, 30))
    marked.getexif()[0x0112] = orientation
    displayed = ImageOps.exif_transpose(marked)
    save(line('set/a.jpg', [rectangle(*displayed.getbbox())], size=displayed.size))
    assert row(run('set', *SAVED))[1:] == [1, 1, 1, 1]


def test_labels_may_lie_on_the_image_as_displayed(run):
    write_icdar('raw/a.jpg', TOP, orientation=3)
    save(line('raw/a.jpg', [TOP]))
    assert row(run('raw', *SAVED, '--frame', 'view'))[3] == 1
    assert row(run('raw', *SAVED, '--frame', 'stored'))[3] == 0


def test_a_prepared_folder_gives_its_test_split_or_else_val(run, refusal):
    save(*(line(f'set/{name}.jpg', [TOP]) for name in ('train', 'val', 'test')))
    write_split({'train.jpg': [TOP]}, 'train')
    assert 'no test or val split' in refusal('set', *SAVED)
    for split in ('val', 'test'):
        write_split({f'{split}.jpg': [TOP]}, split)
        assert run('set', *SAVED).startswith(f'set/textdet_{split}.json')
    assert run('set', *SAVED, '--split', 'train').startswith('set/textdet_train.json')
    assert run('set/textdet_train.json', *SAVED).startswith('set/textdet_train.json')


def test_a_labelled_folder_is_read_as_prepare_reads_it(run):
    crossed = [10, 10, 110, 10, 10, 30, 110, 30]
    write_icdar('raw/test/a.jpg', crossed)
    write_icdar('raw/train/b.jpg', MIDDLE)
    write_icdar('raw/test/gone.jpg', TOP)
    Path('raw/test/gone.jpg').rename('raw/test/unlabelled.jpg')
    save(line('raw/test/a.jpg', [TOP]), line('raw/train/b.jpg', []))
    before = sorted(Path('raw').rglob('*'))
    output = run('raw', *SAVED)
    assert output.startswith('raw (test split)') and row(output)[1:] == [1, 1, 1, 1]
    assert 'gone.txt' in output and 'unlabelled.jpg' in output
    assert row(run('raw', *SAVED, '--split', 'train'))[3] == 0
    assert sorted(Path('raw').rglob('*')) == before


def test_the_format_and_the_images_can_be_named(run, refusal):
    write_icdar('photos/a.jpg', TOP)
    Path('labels').mkdir()
    Path('photos/a.txt').move_into('labels')
    save(line('photos/a.jpg', [TOP]))
    arguments = ('labels', *SAVED, '--images', 'photos', '--format')
    assert row(run(*arguments, 'icdar'))[3] == 1
    assert 'coco' in refusal(*arguments, 'coco')


def test_lines_are_paired_by_path_or_else_by_a_unique_name(run, refusal):
    write_split({'x/a.jpg': [TOP], 'y/a.jpg': [MIDDLE], 'b.jpg': [BOTTOM]})
    Path('link').symlink_to('set')
    by_path = [line('link/y/a.jpg', [MIDDLE]), line('set/x/../x/a.jpg', [TOP])]
    save(*by_path, line(r'C:\photos\b.jpg', [BOTTOM]), line('other.jpg', [TOP]))
    output = run('set', *SAVED)
    assert row(output)[3] == 1 and 'paths differ: 1.' in output and 'not scored: 1.' in output
    save(*by_path, line('one/b.jpg', []), line('two/b.jpg', []))
    assert 'no line for 1 of the 3' in refusal('set', *SAVED)
    save(line('elsewhere/a.jpg', []), line('set/b.jpg', []))
    assert 'no line for 2 of the 3' in refusal('set', *SAVED)


@pytest.mark.parametrize(
    ('lines', 'cause'),
    [
        ([], 'no line for 1 of the 1'),
        ([[1, 2]], 'line 1 is not a line of `dbnetpp detect`'),
        ([dict(image='set/a.jpg')], "'size' is missing"),
        ([line('set/a.jpg', [TOP], scores=[])], 'differ in number'),
        ([line('set/a.jpg', [TOP], scores=[90])], 'not from 0 to 1'),
        ([line('set/a.jpg', [TOP], size=[100, 60])], 'its image is 100×60'),
        ([line('set/a.jpg', [TOP], page=2)], 'no line for 1 of the 1'),
        ([line('set/a.jpg', [TOP])] * 2, 'twice'),
    ],
)
def test_bad_predictions_are_named(lines, cause, refusal):
    write_split({'a.jpg': [TOP]})
    save(*lines)
    message = refusal('set', *SAVED)
    assert 'found.jsonl' in message and cause in message


@pytest.mark.parametrize(
    ('arguments', 'cause'),
    [
        (['absent'], 'absent does not exist'),
        (['set', '--model', 'absent.onnx'], 'absent.onnx does not exist'),
        (['set', '--predictions', 'absent.jsonl'], 'absent.jsonl'),
        (['set', *SAVED * 3], 'not 3'),
        (['set', *SAVED, '--unit', 'line'], '--unit cannot change saved predictions'),
        (['set', *SAVED, '--score-thr', '50'], 'from 0 to 1'),
        (['set', '--worst', '-1'], '0 or more'),
        (['set/textdet_test.json', '--split', 'val'], 'no val split'),
        (['set', '--split', 'val'], 'nothing to score'),
    ],
)
def test_bad_arguments_are_named(arguments, cause, refusal):
    write_split({'a.jpg': [TOP]})
    write_split({'a.jpg': []}, 'val')
    assert cause in refusal(*arguments)


@pytest.mark.parametrize('taken', ['mine.html', 'set', 'set/textdet_test.json'])
def test_only_a_report_is_replaced(taken, refusal):
    write_split({'a.jpg': [TOP]})
    Path('mine.html').write_text('<!DOCTYPE html>')
    assert f'{taken} exists and is not a report' in refusal('set', '--report', taken)
    assert Path('mine.html').read_text() == '<!DOCTYPE html>'


def test_names_and_transcriptions_stay_text(run):
    name, text = '"><img src=x onerror=alert(1)> &amp; 字.jpg', '</bdi><script>alert(1)</script>'
    write_split({name: [TOP, MIDDLE]}, classes=['<u>', '\x1b[2J\ud800'], text=f'{text}\u202e')
    save(line(f'set/{name}', [BOTTOM], classes=['<u>']), path='<i>.jsonl')
    output = run('set', '--predictions', '<i>.jsonl')
    page = Page()
    assert '\x1b' not in output
    assert {name, f'{text}\ufffd', '<i>.jsonl', '  <u>', '  \ufffd[2J\ufffd'} <= {*page.texts}
    assert not page.all('script') + page.all('u') + page.all('i')
    assert [picture['alt'] for picture in page.all('img')] == [name]
    links = [
        value for _, each in page.tags for key, value in each.items() if key in ('src', 'href')
    ]
    assert [link[:23] for link in links] == ['data:image/jpeg;base64,']


def test_onnx_models_and_predictions_need_no_heavy_library():
    write_split({'a.jpg': [TOP]})
    save(line('set/a.jpg', [TOP]))
    small = ['eval', 'set', '--short-side', '64']
    compared = [*small, '--model', str(bundled.ONNX), *SAVED]
    script = (
        f'import sys; from dbnetpp_plugin.cli import main; main({small}); main({compared}); '
        "print({'torch', 'mmengine', 'mmocr', 'scipy', 'matplotlib'} & {*sys.modules})"
    )
    output = subprocess.check_output([sys.executable, '-c', script], text=True)
    assert row(output, 'bundled')[3] == row(output, '.*model.onnx')[3] == 0
    assert row(output)[3] == 1 and output.endswith('set()\n')
