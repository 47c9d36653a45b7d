import numpy as np
import pytest
from helpers import box

from dbnetpp_plugin.geometry.straightening import straighten

# Each pixel holds its own x and y, so a strip shows where it was taken from.
PLACES = np.float32(np.dstack(np.meshgrid(np.arange(400), np.arange(400)))) + 0.5


def arc(radius, height, start, end, points=12):
    turns = np.exp(1j * np.radians(np.linspace(start, end, points)))
    ring = 200 + 200j + np.r_[(radius + height / 2) * turns, (radius - height / 2) * turns[::-1]]
    return np.c_[ring.real, ring.imag]


@pytest.mark.parametrize(
    ('start', 'end', 'outside_is_up'), [(-150, -30, True), (30, 150, False), (-255, 75, True)]
)
def test_an_arc_becomes_a_level_upright_strip(start, end, outside_is_up):
    strip = straighten(PLACES, arc(120, 30, start, end, 30))
    radii = np.hypot(*(strip - 200).transpose(2, 0, 1))
    assert strip.shape[:2] == pytest.approx((30, np.radians(end - start) * 120), rel=0.1)
    assert np.abs(radii[len(strip) // 2] - 120).max() < 4
    assert (radii[0].mean() > radii[-1].mean()) == outside_is_up
    middle = strip[len(strip) // 2, strip.shape[1] // 2 :]
    assert middle[5, 0] > middle[0, 0]


def test_a_wave_is_followed():
    x = np.linspace(40, 360, 25)
    y = 200 + 25 * np.sin(x / 45)
    strip = straighten(PLACES, np.r_[np.c_[x, y - 14], np.c_[x, y + 14][::-1]])
    along, across = strip[len(strip) // 2].T
    assert np.abs(across - 200 - 25 * np.sin(along / 45)).max() < 5


def test_a_level_box_is_cut_out_exactly():
    np.testing.assert_allclose(
        straighten(PLACES, box(10, 20, 100, 30)), PLACES[20:50, 10:110], atol=0.05
    )
    assert straighten(PLACES, box(10, 20, 20, 30)).shape[:2] == (30, 20)
    assert straighten(PLACES, box(10, 20, 20, 90)).shape[:2] == (20, 90)


def test_a_small_polygon_of_fifteen_points():
    strip = straighten(PLACES, np.delete(arc(30, 17, -128, -52, 8), 3, axis=0))
    assert strip.shape[:2] == pytest.approx((17, 40), rel=0.35)


def test_any_polygon_gives_a_strip():
    rng = np.random.default_rng(0)
    for _ in range(150):
        polygon = rng.uniform(-20, 420, 2) + rng.normal(
            0, rng.choice([0, 2, 60]), (rng.integers(3, 16), 2)
        )
        strip = straighten(PLACES, polygon)
        assert strip.size and np.isfinite(strip).all()
