import shutil

import numpy as np
import pytest
from helpers import read_labels, run, shape_of
from PIL import Image

from dbnetpp_plugin.datasets.synthetic.fonts import built_in_faces, faces_in
from dbnetpp_plugin.datasets.synthetic.nested import draw_nested
from dbnetpp_plugin.datasets.synthetic.pages import draw_page
from dbnetpp_plugin.datasets.synthetic.signs import draw_signs
from dbnetpp_plugin.datasets.synthetic.titles import draw_titles

COMMAND = ('python', '-m', 'dbnetpp_plugin.datasets.synthetic')


@pytest.mark.parametrize('draw', [draw_page, draw_signs, draw_nested, draw_titles])
def test_words_lie_on_ink_and_a_seed_repeats_them(draw):
    faces, contrasts = built_in_faces(), []
    for seed in range(12):
        pixels, words = draw(np.random.default_rng(seed), faces, 320)
        assert pixels.shape == (320, 320, 3) and pixels.dtype == np.uint8
        for word in words:
            assert shape_of(word.outline).is_valid and -8 < word.outline.min() < 328
            left, top, right, bottom = np.clip(shape_of(word.outline).bounds, 0, 319).astype(int)
            contrasts.append(pixels[top : bottom + 1, left : right + 1, 1].std())
    assert len(contrasts) > 30 and np.percentile(contrasts, 5) > 8
    np.testing.assert_array_equal(draw(np.random.default_rng(seed), faces, 320)[0], pixels)


def test_the_test_split_gets_unseen_fonts_and_photos_keep_their_labels(data_root, tmp_path):
    (fonts := tmp_path / 'fonts').mkdir()
    with pytest.raises(ValueError, match='two families'):
        faces_in(fonts, False)
    for face in built_in_faces():
        shutil.copy(face.path, fonts)
    seen, unseen = ({face.family for face in faces_in(fonts, held)} for held in (False, True))
    assert seen and unseen and not seen & unseen
    options = ['--train', 4, '--test', 1, '--size', 200, '--fonts', fonts, '--photos', data_root]
    assert 'needs --kind signs' in run(*COMMAND, tmp_path / 'a', *options, succeeds=False)
    run(*COMMAND, tmp_path / 'a', '--kind', 'signs', *options)
    images = read_labels(tmp_path / 'a')
    assert {Image.open(image['img_path']).size for image in images} == {(200, 200)}
    assert any(text['text'] == '' for image in images for text in image['instances'])
