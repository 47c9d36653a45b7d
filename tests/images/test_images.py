import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

from dbnetpp_plugin.images.loading import ImageError, Page, pages_of, read_image

GREY = np.random.default_rng(0).integers(0, 256, (20, 30), np.uint8)
RGB = np.dstack([GREY] * 3)


@pytest.mark.parametrize(
    ('name', 'image'),
    [
        ('grey.png', Image.fromarray(GREY)),
        ('palette.gif', Image.fromarray(GREY)),
        ('cmyk.tif', Image.fromarray(RGB).convert('CMYK')),
        ('opaque.png', Image.fromarray(RGB).convert('RGBA')),
        ('16 bits.png', Image.fromarray(GREY * np.uint16(257))),
        ('12 bits 图.tif', Image.fromarray(np.rint(GREY / 255 * 4095).astype(np.uint16))),
        ('float.tif', Image.fromarray(GREY / np.float32(255))),
    ],
)
def test_every_mode_gives_the_same_pixels(name, image, tmp_path):
    image.save(tmp_path / name)
    for source in (tmp_path / name, str(tmp_path / name), image):
        np.testing.assert_array_equal(read_image(source), RGB)


@pytest.mark.parametrize(
    'array', [GREY, GREY[..., None], RGB / 255, RGB * 1.0, RGB * np.uint16(257), RGB.astype(int)]
)
def test_every_kind_of_array_gives_the_same_pixels(array):
    np.testing.assert_array_equal(read_image(array), RGB)


def test_channel_order():
    assert read_image(np.uint8([[[1, 2, 3]]]), bgr=True).tolist() == [[[3, 2, 1]]]
    assert read_image(np.uint8([[[1, 2, 3, 255]]]), bgr=True).tolist() == [[[3, 2, 1]]]


@pytest.mark.parametrize('ink', [0, 255])
def test_text_on_transparency_stays_visible_whatever_its_colour(ink):
    rgba = np.full((20, 20, 4), ink, np.uint8)
    rgba[..., 3] = 0
    rgba[5:10, :, 3] = 255
    pixels = read_image(rgba)
    assert (pixels[7, 0, 0], pixels[0, 0, 0]) == (ink, 255 - ink)


@pytest.mark.parametrize('kind', ['png', 'tif', 'webp'])
def test_exif_rotation_gives_the_viewers_frame(kind, tmp_path):
    exif, path = Image.Exif(), tmp_path / f'turned.{kind}'
    exif[0x0112] = 6
    Image.fromarray(np.rot90(RGB)).save(path, exif=exif, lossless=True)
    np.testing.assert_array_equal(read_image(path), RGB)


@pytest.mark.parametrize('orientation', range(10))
def test_every_orientation_is_pillows(orientation):
    image = Image.fromarray(RGB)
    image.getexif()[0x0112] = orientation
    np.testing.assert_array_equal(read_image(image), ImageOps.exif_transpose(image))


def test_each_page_of_a_tiff(tmp_path):
    path = tmp_path / 'fax.TIF'
    Image.fromarray(GREY).save(path, save_all=True, append_images=[Image.fromarray(GREY.T)])
    assert pages_of(path) == [Page(path, 1), Page(path, 2)]
    assert [read_image(page).shape for page in pages_of(path)] == [(20, 30, 3), (30, 20, 3)]


def encoded(kind):
    file = io.BytesIO()
    Image.fromarray(RGB).save(file, kind)
    return file.getvalue()


def png_claiming(side):
    header = b'IHDR' + struct.pack('>IIBBBBB', side, side, 8, 2, 0, 0, 0)
    return (
        encoded('PNG')[:12] + header + struct.pack('>I', zlib.crc32(header)) + encoded('PNG')[33:]
    )


@pytest.mark.parametrize(
    ('content', 'cause'),
    [
        (b'', 'not an image'),
        (encoded('JPEG')[:-200], 'truncated'),
        (encoded('EPS'), 'not an image'),
        (png_claiming(13_300), '175,000,000'),
        (png_claiming(60_000), '175,000,000'),
        (None, 'No such file'),
    ],
    ids=range(6),
)
def test_a_bad_file_is_named_with_its_cause(content, cause, tmp_path):
    if content is not None:
        (tmp_path / 'bad.jpg').write_bytes(content)
    with pytest.raises(ImageError, match=f'bad.jpg: .*{cause}'):
        read_image(tmp_path / 'bad.jpg')


@pytest.mark.parametrize(
    'array', [np.zeros(5), np.zeros((3, 9, 9)), np.zeros((0, 5, 3)), np.full((5, 5), np.nan)]
)
def test_a_bad_array_is_refused(array):
    with pytest.raises(ImageError):
        read_image(array)


@pytest.mark.parametrize('mode', ['RGB', 'L'])
def test_a_jpeg_has_the_same_pixels_from_its_file_as_from_pillow(mode, page, tmp_path):
    Image.fromarray(page[0] // np.uint8([1, 2, 3])).convert(mode).save(tmp_path / 'a.jpg')
    with Image.open(tmp_path / 'a.jpg') as image:
        assert np.array_equal(read_image(tmp_path / 'a.jpg'), read_image(image))
