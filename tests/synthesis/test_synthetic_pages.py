from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import Mock

import cv2
import numpy as np
import pytest
import shapely

from dbnetpp_plugin.synthesis.corpus import Corpus
from dbnetpp_plugin.synthesis.fonts import built_in_faces, faces_for
from dbnetpp_plugin.synthesis.pages import LAYOUTS, canvas, graphics, lay_out, views
from dbnetpp_plugin.synthesis.pages.canvas import Canvas
from dbnetpp_plugin.synthesis.pages.capture import capture
from dbnetpp_plugin.synthesis.pages.themes import BLACK, WHITE
from dbnetpp_plugin.synthesis.pages.typesetting import Style

FACES = built_in_faces()
SANS = Style(next(face for face in FACES if face.path.name == 'DejaVuSans.ttf'), 20, BLACK)


def blank(mirrored=False):
    return Canvas(np.random.default_rng(0), 400, 300, WHITE, mirrored)


def stray_share(is_ink, outlines):
    """The share of the ink that is more than a pixel from every outline."""
    rows, columns = np.nonzero(is_ink)
    area = shapely.union_all([shapely.Polygon(outline) for outline in outlines]).buffer(1)
    return 1 - shapely.contains_xy(area, columns + 0.5, rows + 0.5).mean()


def lines_of(page):
    _, labels = page.finish()
    texts = np.array(labels.texts)
    return [' '.join(texts[labels.line_of == line]) for line in range(len(labels.lines))]


@pytest.mark.parametrize('name', LAYOUTS)
def test_all_the_ink_of_text_lies_in_words(name, monkeypatch):
    monkeypatch.setattr(canvas, 'ImageDraw', SimpleNamespace(Draw=lambda _: Mock()))
    for mark in ('picture', 'barcode'):
        monkeypatch.setattr(graphics, mark, Mock())
    for seed in range(3):
        page = lay_out(np.random.default_rng(seed), FACES, 500, Corpus(), LAYOUTS[name], 'screen')
        pixels, labels = page.finish()
        assert stray_share((pixels != page.theme.paper).any(axis=2), labels.words) == 0


@pytest.mark.parametrize('medium', ['screen', 'scan', 'copy', 'photo'])
def test_each_word_lies_in_one_line_and_a_seed_repeats_the_page(medium):
    def draw(seed, layout):
        page = lay_out(np.random.default_rng(seed), FACES, 400, Corpus(), layout, medium)
        return capture(page, medium, fades=seed % 2)

    samples = [draw(seed, layout) for seed, layout in enumerate(LAYOUTS.values())]
    # A few pages are drawn without text, on purpose.
    assert sum(not sample.words for sample in samples) <= 2
    for sample in filter(lambda sample: sample.words, samples):
        words = np.array([shapely.Polygon(w.outline) for w in sample.words if not w.ignore])
        lines = np.array([shapely.Polygon(line.outline) for line in sample.lines])
        assert len(words) > 0.7 * len(sample.words) and shapely.is_valid(words).all()
        shared = shapely.area(shapely.intersection(words[:, None], lines))
        assert ((shared > 0.8 * shapely.area(words)[:, None]).sum(axis=1) == 1).all()
    np.testing.assert_array_equal(draw(0, next(iter(LAYOUTS.values()))).pixels, samples[0].pixels)


def test_lines_end_at_wide_gaps_and_cells():
    page, mono = blank(), replace(SANS, face=faces_for(FACES, 'latin', 'mono')[0])
    end = page.write('Total:', SANS, 10, 30)
    end = page.write('$1,234.50 net', SANS, end + 20, 30)
    end = page.write('far', SANS, end + 26, 30)
    page.end_line()
    page.write('7', SANS, end + 10, 30)
    end = page.write('one', mono, 10, 90)
    end = page.write('two', mono, end + mono.space, 90)
    page.write('three', mono, end + 2 * mono.space, 90)
    assert lines_of(page) == ['Total: $1,234.50 net', 'far', '7', 'one two', 'three']


def test_thin_marks_get_usable_boxes():
    page = blank()
    page.write('- I .', SANS, 10, 30)
    assert (np.ptp(page.finish()[1].words, axis=1) >= (5.99, 10)).all()


def test_right_to_left_text_starts_on_the_right_and_its_outlines_on_the_left():
    page = blank(mirrored=True)
    page.write('אב גדהוזח', replace(SANS, script='hebrew'), 10, 30)
    pixels, labels = page.finish()
    first, second = (labels.words[labels.texts.index(text)] for text in ('אב', 'גדהוזח'))
    assert 300 < second[0, 0] < second[1, 0] < first[0, 0] < first[1, 0] < 392
    assert stray_share(pixels[..., 0] < 255, labels.words) == 0


def test_a_column_starts_at_its_top_right():
    page = blank()
    page.write('column', replace(SANS, vertical=True, dots=12), 100, 30, angle=90)
    pixels, labels = page.finish()
    (left, top), (right, bottom) = labels.lines[0].min(axis=0), labels.lines[0].max(axis=0)
    np.testing.assert_allclose(labels.lines[0, :2], [[right, top], [right, bottom]])
    assert bottom - top > right - left and stray_share(pixels[..., 0] < 255, labels.words) == 0


def test_labels_follow_perspective_curl_and_rotation():
    page = blank()
    for baseline in range(30, 300, 40):
        page.write('a Supercalifragilistic, long line of text', SANS, 10, baseline)
    pixels, labels = page.finish()
    for seed in range(12):
        view = views.camera_view(np.random.default_rng(seed), (400, 300), 30 * seed)
        image = view.render(pixels, np.full_like(pixels, 255))
        image, view = views.rotate_quarters(image, view, seed % 4)
        sample = views.labelled(image, labels, np.zeros(len(labels.words), bool), view)
        is_ink = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) < 128
        # An outline follows the curl in at most six straight pieces.
        for texts in (sample.words, sample.lines):
            assert stray_share(is_ink, [text.outline for text in texts]) < 0.005


def test_unreadable_text_is_ignored_and_unseen_text_is_dropped():
    page = blank()
    page.write('clear', SANS, 10, 30)
    page.write('faded', SANS, 10, 60)
    page.write('are', replace(SANS, size=5), 10, 90)
    page.write('cut away', SANS, 390, 120)
    pixels, labels = page.finish()
    is_faded = np.array(labels.texts) == 'faded'
    sample = views.labelled(pixels, labels, is_faded, views.flat_view((400, 300)))
    ignored = {word.text: word.ignore for word in sample.words}
    assert ignored == dict(clear=False, faded=True, are=True, cut=True)
    assert [line.ignore for line in sample.lines] == [False, True, True, True]


def test_a_blank_page_has_no_labels():
    pixels, labels = blank().finish()
    sample = views.labelled(pixels, labels, np.zeros(0, bool), views.flat_view((400, 300)))
    assert sample.labels() == dict(height=300, width=400, instances=[], lines=[], ordered=True)
