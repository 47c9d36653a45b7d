"""The code of docs/recipes.md."""

import re

import numpy as np
import pytest
from helpers import REPOSITORY, run
from PIL import Image

pytestmark = pytest.mark.slow
RECIPES = re.findall(r'(?s)```python\n(.*?)```', (REPOSITORY / 'docs' / 'recipes.md').read_text())


@pytest.fixture
def run_recipe(page, tmp_path):
    (tmp_path / 'photos').mkdir()
    for name in ('scan.pdf', 'photo.jpg', 'photos/a.jpg', 'photos/b.jpg'):
        Image.fromarray(page[0]).save(tmp_path / name, resolution=144)

    def run_one(word):
        (tmp_path / 'recipe.py').write_text(next(code for code in RECIPES if word in code))
        return run('python', 'recipe.py', cwd=tmp_path)

    return run_one


def test_reading(run_recipe):
    assert re.search('(?s)Alpha.*GAMMA.*2048.*delta.*THETA', run_recipe('RapidOCR'))


def test_blurring(run_recipe, tmp_path):
    run_recipe('blur')
    assert np.min(Image.open(tmp_path / 'blurred.jpg')) > 180


@pytest.mark.parametrize('word', ['ProcessPoolExecutor', 'dask'])
def test_a_large_folder(word, run_recipe):
    assert 'a.jpg 8\nb.jpg 8' in run_recipe(word)
