import numpy as np
import pytest

from dbnetpp_plugin.evaluation.verdicts import COLOURS, draw_verdicts
from dbnetpp_plugin.formats.base import rectangle
from dbnetpp_plugin.geometry.polygons import as_points

NOTHING = {verdict: [] for verdict in COLOURS}


@pytest.mark.parametrize('side', [40, 300, 1000, 2000])
def test_neither_an_outline_nor_the_key_hides_text(side):
    image, end = np.full((side, side, 3), 255, np.uint8), side // 2
    outline = as_points(rectangle(8, 8, end, end))
    picture = draw_verdicts(image, NOTHING | dict(miss=[outline]))
    is_drawn = (picture[:side, :side] != 255).any(axis=2)
    assert is_drawn[5:8, 8:end].any(axis=0).all()
    assert not is_drawn[8:end, 8:end].any()
    is_drawn[: end + 8, : end + 8] = False
    assert not is_drawn.any() and (image == 255).all()
    key = picture[side:].reshape(-1, 3).astype(int)
    assert all(np.abs(key - colour).max(axis=1).min() < 40 for colour in COLOURS.values())


def test_text_that_fills_the_image_keeps_its_outline():
    whole, point = as_points(rectangle(0, 0, 200, 50)), as_points([7, 7])
    picture = draw_verdicts(np.zeros((50, 200, 3), np.uint8), NOTHING | dict(hit=[whole, point]))
    assert picture[0, 100, 1] > 200 and picture[25, 199, 1] > 200
