import json
import shutil

import numpy as np
import pytest
from helpers import read_labels, run, shape_of
from PIL import Image

from dbnetpp_plugin.synthesis.collect_text import clean_sentences, translations
from dbnetpp_plugin.synthesis.corpus import Corpus, Language
from dbnetpp_plugin.synthesis.fonts import built_in_faces, faces_for, faces_in
from dbnetpp_plugin.synthesis.nested import draw_nested
from dbnetpp_plugin.synthesis.titles import draw_titles

COMMAND = ('dbnetpp', 'synthesize')
FACES = built_in_faces()
SANS = next(face for face in FACES if face.path.name == 'DejaVuSans.ttf')


@pytest.mark.parametrize('draw', [draw_nested, draw_titles])
def test_words_lie_on_ink_and_a_seed_repeats_them(draw):
    contrasts = []
    for seed in range(12):
        pixels, words = draw(np.random.default_rng(seed), FACES, 320)
        assert pixels.shape == (320, 320, 3) and pixels.dtype == np.uint8
        for word in words:
            assert shape_of(word.outline).is_valid and -8 < word.outline.min() < 328
            left, top, right, bottom = np.clip(shape_of(word.outline).bounds, 0, 319).astype(int)
            contrasts.append(pixels[top : bottom + 1, left : right + 1, 1].std())
    assert len(contrasts) > 30 and np.percentile(contrasts, 5) > 8
    np.testing.assert_array_equal(draw(np.random.default_rng(seed), FACES, 320)[0], pixels)


def test_a_face_knows_its_style_and_what_it_can_write(tmp_path):
    with pytest.raises(ValueError, match='Latin letters'):
        faces_in(tmp_path)
    (tmp_path / 'hand').mkdir()
    shutil.copy(SANS.path, tmp_path / 'hand')
    shutil.copy(faces_for(FACES, 'latin', 'mono')[0].path, tmp_path)
    assert sorted(face.style for face in faces_in(tmp_path)) == ['hand', 'mono']
    assert {'latin', 'greek'} <= SANS.scripts and not faces_for(FACES, 'chinese')
    assert SANS.covered('a 中文 λ') == 'a λ'


def test_a_language_needs_both_text_and_a_font(tmp_path):
    rng = np.random.default_rng(0)
    with pytest.raises(ValueError, match='no text file'):
        Corpus(tmp_path)
    (tmp_path / 'zh_CN.txt').write_text('你好', 'utf-8')
    assert Corpus(tmp_path).pick(rng, FACES) == Language()
    (tmp_path / 'ru.txt').write_text('Раз два три.\n\n', 'utf-8')
    language = Corpus(tmp_path).pick(rng, FACES)
    assert language.script == 'cyrillic' and language.phrase(rng, 2) in ('Раз два', 'два три')


def test_sentences_are_collected_without_markup(tmp_path):
    passages = ['Cannot <b>open</b> %s now. Try . . . _again', '12345', '----']
    assert set(clean_sentences(passages, 'latin')) == {'Cannot open now.', 'Try again'}
    assert not clean_sentences(['Not translated'], 'greek')
    polib = pytest.importorskip('polib', reason='needs the synthesis extra')
    (folder := tmp_path / 'de' / 'LC_MESSAGES').mkdir(parents=True)
    catalogue = polib.POFile()
    catalogue.append(polib.POEntry(msgid='Good day', msgstr='Guten Tag'))
    catalogue.save_as_mofile(str(folder / 'app.mo'))
    assert list(translations(tmp_path, 'en')) == ['Good day']
    (prose := tmp_path / 'prose').write_text('Some plain\nwords.')
    options = ['--locales', tmp_path, '--english', prose]
    run('dbnetpp', 'collect-text', tmp_path / 'text', *options)
    texts = {path.name: path.read_text() for path in (tmp_path / 'text').iterdir()}
    assert texts == {'de.txt': 'Guten Tag', 'en.txt': 'Some plain words.'}


@pytest.mark.slow
def test_the_seed_and_test_fonts_change_pages_and_workers_do_not(tmp_path):
    (tmp_path / 'en.txt').write_text('Some plain words.')
    shutil.copy(SANS.path, tmp_path)

    def generate(name, *extra):
        options = ['--kind', 'pages', '--train', 3, '--test', 1, '--text', tmp_path]
        run(*COMMAND, tmp_path / name, *options, *extra)
        paths = (tmp_path / name / f'textdet_{split}.json' for split in ('train', 'test'))
        return [json.loads(path.read_text())['data_list'] for path in paths]

    train, test = generate('a')
    same_train, other_test = generate('b', '--workers', 2, '--test-fonts', tmp_path)
    assert same_train == train and other_test != test and generate('c', '--seed', 1)[0] != train
    for image in train:
        assert image['ordered'] and 0 < len(image['lines']) <= len(image['instances'])
        size = Image.open(tmp_path / 'a' / image['img_path']).size
        assert size == (image['width'], image['height'])
    assert 'plain' in {word['text'] for image in train for word in image['instances']}


@pytest.mark.slow
def test_photos_need_signs_and_counts_are_checked(data_root, tmp_path):
    options = ['--train', 4, '--test', 1, '--size', 200, '--photos', data_root]
    assert 'needs --kind signs' in run(*COMMAND, tmp_path, *options, succeeds=False)
    assert 'at least 1, not 0' in run(*COMMAND, tmp_path, '--workers', 0, succeeds=False)
    run(*COMMAND, tmp_path, '--kind', 'signs', *options)
    assert len(read_labels(tmp_path)) == 4
