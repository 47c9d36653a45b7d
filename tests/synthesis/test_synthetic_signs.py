import cv2
import numpy as np
import pytest
import shapely

from dbnetpp_plugin.synthesis.corpus import Corpus
from dbnetpp_plugin.synthesis.fonts import built_in_faces
from dbnetpp_plugin.synthesis.signs import draw_signs
from dbnetpp_plugin.synthesis.signs.backgrounds import crop_photo
from dbnetpp_plugin.synthesis.signs.labels import label
from dbnetpp_plugin.synthesis.signs.layouts import design_sign
from dbnetpp_plugin.synthesis.signs.lettering import Pen, set_column, set_line
from dbnetpp_plugin.synthesis.signs.marks import arch, polygon_of, project, wave, wrap
from dbnetpp_plugin.synthesis.signs.painting import blend, solid, window_of
from dbnetpp_plugin.synthesis.signs.placement import random_view
from dbnetpp_plugin.synthesis.signs.wording import Writer

FACES = built_in_faces()
SANS = next(face for face in FACES if face.path.name == 'DejaVuSans.ttf')
PEN = Pen(SANS, 'latin', 40)


def ink_of(mark):
    rows, columns = np.nonzero(mark.mask > 100)
    return np.c_[columns + mark.left, rows + mark.top] + 0.5


def shapes_of(mark):
    return [shapely.Polygon(polygon_of(rails)) for rails in mark.rails]


def test_outlines_hold_the_ink_in_every_layout_and_view():
    writer, curved = Writer(FACES, Corpus()), 0
    for seed in range(120):
        rng = np.random.default_rng(seed)
        if not (marks := design_sign(rng, writer, 36, 400)):
            continue
        view = random_view(rng, marks, rng.uniform(-3, 3))
        lines = [project(mark, view) for mark in marks if mark.words]
        for mark in lines:
            words = shapely.union_all(shapes_of(mark)[1:]).buffer(0.7)
            assert shapely.contains_xy(words, ink_of(mark)).all()
            curved += mark.rails[0].shape[1] > 2
        areas = [shapes_of(mark)[0] for mark in lines]
        assert shapely.union_all(areas).area >= 0.9 * sum(area.area for area in areas)
    assert curved > 20


@pytest.mark.parametrize('size', [64, 256])
@pytest.mark.slow
def test_each_word_is_in_one_line_and_outlines_run_clockwise(size):
    samples = [draw_signs(np.random.default_rng(seed), FACES, size) for seed in range(100)]
    for sample in samples:
        assert sample.ordered and sample.pixels.dtype == np.uint8
        for text in (*sample.words, *sample.lines):
            shape = shapely.Polygon(text.outline)
            # With y pointing down, Shapely's anticlockwise is clockwise.
            assert shape.is_valid and shape.exterior.is_ccw and len(text.outline) % 2 == 0
            assert (text.outline >= 0).all() and (text.outline <= sample.pixels.shape[1::-1]).all()
        lines = [shapely.Polygon(line.outline) for line in sample.lines]
        for word in (shapely.Polygon(word.outline) for word in sample.words):
            assert sum(line.intersection(word).area > 0.9 * word.area for line in lines) == 1
    assert any(not sample.words for sample in samples)
    assert any(sample.pixels.shape[:2] != (size, size) for sample in samples)


def test_a_seed_repeats_an_image_and_its_labels():
    first, _, again = (draw_signs(np.random.default_rng(seed), FACES, 320) for seed in (1, 2, 1))
    np.testing.assert_array_equal(first.pixels, again.pixels)
    assert first.words and first.labels() == again.labels()


@pytest.mark.parametrize(
    'bend',
    [
        lambda mark: mark,
        lambda mark: arch(mark, 200),
        lambda mark: arch(mark, -200),
        lambda mark: wave(mark, 20, 60, 1),
        lambda mark: wrap(mark, 200, 0.4),
    ],
)
def test_outlines_start_at_the_top_left_of_upright_text(bend):
    mark = bend(set_line([(PEN, 'Open all day')]).centred())
    for top, bottom in mark.rails:
        assert (np.diff(top[:, 0]) > 0).all() and (top[:, 1] < bottom[:, 1]).all()


def test_a_column_is_one_word_that_starts_at_its_top_right():
    mark = set_column(PEN, 'HOTEL')
    (right, top), second, _, fourth = polygon_of(mark.rails[1])
    assert mark.words == ('HOTEL',)
    assert second[0] == right and second[1] > top + 150 and fourth[0] < right and fourth[1] == top


def test_words_are_whole_tokens_with_usable_boxes():
    mark = set_line([(Pen(SANS, 'latin', 40, tracking=0.8), 'I - $1,234.50')])
    assert mark.words == ('I', '-', '$1,234.50')
    for shape in shapes_of(mark):
        left, top, right, bottom = shape.bounds
        assert right - left >= 12 and bottom - top >= 20
    assert set_line([(Pen(SANS, 'hebrew', 40), 'אב גש')]).words == ('גש', 'אב')
    assert set_line([(PEN, '门')]) is None


def test_faded_tiny_and_covered_words_are_ignored_with_their_lines():
    def ignored(size, ink, obstacles=None):
        mark = set_line([(Pen(SANS, 'latin', size), 'Way out')]).at(5, 5)
        image = solid(np.full(3, 200), (50, 150))
        blend(*window_of(image, mark), np.full(3, ink))
        words, (line,) = label([mark], image, obstacles)
        return [text.ignore for text in (*words, line)]

    pole = np.zeros((50, 150), np.uint8)
    pole[:, :45] = 255
    assert ignored(20, 0) == [False, False, False]
    assert ignored(20, 195) == ignored(6, 0) == [True, True, True]
    assert ignored(20, 0, pole) == [True, False, True]


def test_the_text_of_a_photo_is_painted_out(tmp_path):
    photo = np.full((200, 200, 3), 150, np.uint8)
    photo[80:120, 60:140:4] = 0
    cv2.imwrite(str(path := tmp_path / 'photo.png'), photo)
    instances = [dict(polygon=[60, 80, 140, 80, 140, 120, 60, 120], ignore=True)]
    for seed in range(10):
        crop = crop_photo(np.random.default_rng(seed), [(path, instances)], 160)
        assert crop.shape == (160, 160, 3) and abs(crop.astype(int) - 150).max() < 10
    path.write_text('not an image')
    with pytest.raises(ValueError, match='cannot be read as an image'):
        crop_photo(np.random.default_rng(0), [(path, instances)], 160)
