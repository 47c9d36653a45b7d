import io

import cv2
import numpy as np
import pytest
from helpers import read_labels
from label_files import QUAD, photo, prepared, row
from PIL import Image

from dbnetpp_plugin.formats.base import LabelError
from dbnetpp_plugin.images.loading import ImageError, read_image

WORD = row(QUAD, 'a')
INK = np.zeros((100, 200), np.uint8)
INK[30:60, 20:120] = 255


def encoded(image, kind, **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def black_with(alpha):
    return Image.fromarray(np.dstack([0 * INK] * 3 + [alpha]))


@pytest.mark.parametrize(
    ('name', 'content', 'copies', 'tolerance'),
    [
        ('a.png', encoded(black_with(INK), 'PNG'), 1, 0),
        ('a.png', encoded(Image.fromarray(INK).convert('P'), 'PNG', transparency=255), 1, 0),
        ('a.png', encoded(Image.fromarray(INK.astype(np.uint16) * 16), 'PNG'), 1, 0),
        ('a.tif', encoded(Image.fromarray(INK / np.float32(255)), 'TIFF'), 1, 0),
        ('a.webp', encoded(black_with(INK), 'WEBP'), 1, 0),
        ('a.jpg', encoded(Image.fromarray(INK).convert('CMYK'), 'JPEG'), 1, 1),
        ('a.avif', encoded(Image.fromarray(INK), 'AVIF', speed=10), 1, 1),
        ('a.png', encoded(black_with(INK | 255), 'PNG'), 0, 0),
        ('a.bmp', encoded(Image.fromarray(INK), 'BMP'), 0, 0),
        ('a.jpg', photo() + b'a video', 0, 1),
    ],
    ids=lambda value: 'bytes' if isinstance(value, bytes) else None,
)
def test_opencv_loads_the_pixels_that_detect_sees(name, content, copies, tolerance, tmp_path):
    assert prepared(tmp_path, {name: content, 'a.txt': WORD}).copies == copies
    seen = read_image(content)
    loaded = cv2.imread(read_labels(tmp_path / 'out')[0]['img_path'])[..., ::-1]
    assert np.abs(loaded.astype(int) - seen).mean() <= tolerance
    sheet = read_image(tmp_path / 'out' / 'contact_sheet.jpg').astype(int)
    for y, x in ((45, 70), (80, 160)):
        assert np.abs(sheet[2 * y, 2 * x] - seen[y, x]).max() < 25


JPEGS = {
    'baseline': {},
    'optimised': dict(optimize=True),
    'progressive': dict(progressive=True),
    'restarts': dict(restart_marker_blocks=1),
}


@pytest.fixture(params=JPEGS)
def jpeg(request):
    return encoded(Image.open(io.BytesIO(photo())), 'JPEG', **JPEGS[request.param])


@pytest.mark.parametrize('lost', [1, 2])
def test_a_jpeg_that_lacks_only_its_end_marker_is_read(jpeg, lost, tmp_path):
    assert np.array_equal(read_image(io.BytesIO(jpeg[:-lost])), read_image(jpeg))
    prepared(tmp_path, {'a.jpg': jpeg[:-lost], 'a.txt': WORD})
    assert cv2.imread(read_labels(tmp_path / 'out')[0]['img_path']).shape == (100, 200, 3)


def test_a_truncated_jpeg_is_refused_wherever_it_ends(jpeg):
    for end in range(len(jpeg) - 80, len(jpeg) - 20):
        with pytest.raises(ImageError, match='truncated'):
            read_image(jpeg[:end])


@pytest.mark.parametrize(
    'content',
    [photo()[:-900], photo()[:-900] + bytes(900), photo(kind='PNG')[:-900]],
    ids=['JPEG', 'JPEG and zeros', 'PNG'],
)
def test_a_truncated_image_is_reported(content, tmp_path):
    with pytest.raises(LabelError, match=r'b\.jpg: .*truncated'):
        prepared(tmp_path, {'a.jpg': None, 'a.txt': WORD, 'b.jpg': content, 'b.txt': WORD})
    assert not (tmp_path / 'out').exists()
