import numpy as np
import pytest

from dbnetpp_plugin.inference.sideways import predict_level


def blind_to_y(pixels):
    """A network for bars that read from their red end, which knows only left from right."""
    bars, cells = pixels[None, ..., 1] > 0, pixels[::4, ::4]
    geometry = np.zeros((6, *cells.shape[:2]), np.float32)
    geometry[0] = cells[..., 1]
    (_, red), (_, green) = (np.nonzero(pixels[..., channel]) for channel in (0, 1))
    geometry[4] = np.sign(green.mean() - red.mean())
    return [bars.astype(np.float32), bars.astype(np.float32), geometry]


@pytest.mark.parametrize('quarters', range(4))
def test_maps_keep_their_place_and_gain_their_direction(quarters):
    pixels = np.zeros((62, 101, 3), np.uint8)
    pixels[20:28, 10:90, 1] = pixels[20:28, 10:20, 0] = 1
    pixels = np.rot90(pixels, -quarters)
    *maps, geometry = predict_level(blind_to_y, pixels)
    assert all(np.array_equal(each[0], pixels[..., 1]) for each in maps)
    assert geometry.shape == blind_to_y(pixels)[2].shape
    cells, points = np.argwhere(geometry[0]), np.argwhere(pixels[..., 1])
    assert np.abs(4 * cells.mean(0) + 1.5 - points.mean(0)).max() < 4
    np.testing.assert_allclose(geometry[4] + 1j * geometry[5], 1j**quarters, atol=1e-6)
