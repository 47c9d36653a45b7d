import numpy as np
import pytest
from helpers import printed, same_outlines, shared
from PIL import Image, ImageSequence

from dbnetpp_plugin import TextDetector, bundled, config_path
from dbnetpp_plugin.images.loading import ImageError


def test_the_bundled_model_finds_words_in_reading_order(page):
    pixels, boxes = page
    found = TextDetector()(pixels)
    assert same_outlines(found.polygons, boxes)
    assert found.size == (600, 400) and found.scores.min() > 0.5
    assert [*found.to_dict()] == ['image', 'size', 'angle', 'polygons', 'scores', 'line_indices']
    assert sum(file.stat().st_size for file in bundled.ONNX.parent.glob('model.*')) <= 20e6


@pytest.mark.parametrize('precision', ['float32', 'bfloat16'])
@pytest.mark.slow
def test_its_weights_and_its_onnx_file_agree(precision, page):
    in_torch = TextDetector(bundled.NAME, short_side=400, device='cpu', precision=precision)
    detector = TextDetector(short_side=400, precision='float32')
    assert in_torch.info == detector.info
    least_iou = 0.99 if precision == 'float32' else 0.85
    assert same_outlines(in_torch(page[0]).polygons, detector(page[0]).polygons, least_iou)


def test_each_kind_of_input_and_a_batch_give_what_one_image_gives(page, detector, tmp_path):
    pixels = page[0] // np.uint8([1, 1, 2])
    Image.fromarray(pixels).save(tmp_path / 'a.png')
    alone = detector(pixels).to_dict()['polygons']
    mixed = [
        tmp_path / 'a.png',
        pixels[:150, :333],
        Image.fromarray(pixels),
        pixels[:1, :1],
        pixels,
    ]
    results = [found.to_dict()['polygons'] for found in detector(iter(mixed))]
    assert results[0] == results[2] == results[4] == alone and len(alone) == 8
    assert results[1] == detector(mixed[1]).to_dict()['polygons'] and results[3] == []
    assert [found.to_dict()['polygons'] for found in detector(np.stack([pixels] * 2))] == [
        alone
    ] * 2
    from_bgr = TextDetector(short_side=400, channel_order='bgr')(pixels[..., ::-1])
    assert from_bgr.to_dict()['polygons'] == alone
    assert detector([]) == []


def test_pages_that_share_one_pil_image_stay_apart(page, detector, tmp_path):
    blank = Image.new('RGB', (600, 400), 'white')
    Image.fromarray(page[0]).save(tmp_path / 'a.tif', save_all=True, append_images=[blank])
    with Image.open(tmp_path / 'a.tif') as pages:
        assert [len(found) for found in detector(ImageSequence.Iterator(pages))] == [8, 0]


def test_a_pil_images_exif_rotation_is_heeded(page, detector, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(page[0])).save(tmp_path / 'a.jpg', exif=exif)
    with Image.open(tmp_path / 'a.jpg') as image:
        found = detector(image)
    assert same_outlines(found.polygons, page[1]) and found.draw().shape == (400, 600, 3)


@pytest.mark.parametrize('shape', [(1, 1), (3, 2000), (2000, 2), (31, 33)])
def test_tiny_and_thin_images(shape, detector):
    assert detector(np.full(shape, 255, np.uint8)).polygons == []


@pytest.mark.slow
def test_a_large_drawing_keeps_small_print_seams_and_its_title():
    labels = [('Valve', 1060, 1096), ('Pump', 2150, 1700), ('Outlet', 300, 2182)]
    pixels, boxes = printed((2600, 2400), [('PLAN', 500, 500, 330), *labels], font_size=20)
    assert same_outlines(TextDetector(short_side=480)(pixels).polygons, boxes)
    assert same_outlines(TextDetector(short_side=480, tiles=False)(pixels).polygons, boxes[:1])
    assert same_outlines(TextDetector(short_side=480, tiles=True)(pixels).polygons, boxes)


def test_options(page):
    found = TextDetector(short_side=400, quads=True)(page[0])
    assert {polygon.shape for polygon in found.polygons} == {(4, 2)}
    assert not len(TextDetector(short_side=400, score_thr=1)(page[0]))


@pytest.mark.parametrize(
    ('options', 'message'),
    [
        (dict(short_side=0), 'short_side'),
        (dict(score_thr=50), 'score_thr'),
        (dict(channel_order='grb'), 'channel_order'),
        (dict(precision='int4'), 'precision must'),
        (dict(device='gpu'), "device 'gpu'"),
        (dict(model=bundled.ONNX, device='cuda'), 'cannot run on the device'),
        (dict(model=bundled.ONNX, precision='float16'), 'as it was exported'),
        (dict(unit='page'), 'unit must'),
        (dict(dpi=0), 'dpi must'),
        (dict(model='dbnetpp://other'), 'the bundled one is'),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        TextDetector(**options)


def test_a_broken_image_raises_unless_it_is_handled(page, detector):
    with pytest.raises(ImageError, match=r'absent\.jpg'):
        detector([page[0], 'absent.jpg'])
    errors = []
    assert len(list(detector.stream(['absent.jpg', page[0]], errors.append))) == len(errors) == 1


@pytest.mark.slow
def test_mmocrs_inferencers_take_the_bundled_model(page):
    from mmocr.apis import MMOCRInferencer, TextDetInferencer

    config = config_path('dbnetpp_mobile_mixed.py')
    direct = TextDetInferencer(config, bundled.NAME)(page[0], progress_bar=False)['predictions'][0]
    whole = MMOCRInferencer(det=config, det_weights=bundled.NAME)(page[0])['predictions'][0]
    assert whole['det_polygons'] == direct['polygons']
    assert sum(score > 0.5 for score in direct['scores']) == 8


@pytest.mark.slow
def test_real_photos():
    photos = sorted(shared('totaltext/imgs/test').glob('*.jpg'))[:8]
    assert sum(len(found) > 0 for found in TextDetector()(photos)) >= 7
