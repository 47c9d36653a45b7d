"""PDFs, bytes, file objects and folders of mixed content."""

import io
import json
import subprocess

import numpy as np
import pytest
from helpers import ENV, detect, same_outlines
from PIL import Image

from dbnetpp_plugin import ImageError, TextDetector


def encoded(pixels, kind, **options):
    Image.fromarray(pixels).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


@pytest.fixture
def pdf(page, tmp_path):
    """Three pages of 300×200 points, of which the second is blank."""
    others = [Image.new('RGB', (600, 400), 'white'), Image.fromarray(page[0])]
    content = encoded(page[0], 'PDF', save_all=True, append_images=others, resolution=144)
    (tmp_path / 'a.pdf').write_bytes(content)
    return tmp_path / 'a.pdf'


def test_bytes_and_file_objects_give_what_the_array_gives(page, detector):
    content, expected = encoded(page[0], 'PNG'), detector(page[0]).to_dict()
    with io.BytesIO(content) as file:
        from_file = detector(file)
    results = [from_file, detector(bytearray(content)), *detector([content])]
    assert [found.to_dict() for found in results] == [expected] * 3
    assert np.array_equal(from_file.pixels(), page[0])
    with pytest.raises(TypeError, match='binary mode'):
        detector(io.StringIO('text'))


def test_a_pdf_gives_a_result_per_page_with_the_scale_back_to_points(pdf, page, detector):
    assert [(found.page, len(found)) for found in detector(pdf)] == [(1, 8), (2, 0), (3, 8)]
    assert [found.page for found in detector(pdf.read_bytes(), pages=range(2, 9))] == [2, 3]
    (found,) = TextDetector(dpi=216)(pdf, pages=[3])
    assert found.size == (900, 600) and found.path == pdf
    in_points = [polygon * found.points_per_pixel for polygon in found.polygons]
    assert same_outlines(in_points, [box / 2 for box in page[1]])
    with pytest.raises(ImageError, match=r'a\.pdf: none of its 3 pages'):
        detector(pdf, pages=[7])


def test_the_command_takes_page_ranges(pdf, capsys):
    records = detect(capsys, pdf, '--pages', '1,3-', '--dpi', '72')
    assert [(r['page'], r['points_per_pixel'], r['size']) for r in records] == [
        (number, 1, [300, 200]) for number in (1, 3)
    ]
    with pytest.raises(SystemExit, match='2'):
        detect(capsys, pdf, '--pages', '3-1')


@pytest.mark.slow
def test_standard_input(pdf):
    command = ['dbnetpp', 'detect', '-', '--pages', '3']
    done = subprocess.run(command, input=pdf.read_bytes(), env=ENV, capture_output=True, check=True)
    assert len(json.loads(done.stdout)['polygons']) == 8


def test_a_folder_is_read_by_content_and_other_files_are_counted(page, tmp_path, capsys):
    from pillow_heif import from_pillow

    kinds = {'a.avif': 'AVIF', 'b.jp2': 'JPEG2000', 'c.dat': 'PDF', 'no suffix': 'JPEG'}
    for name, kind in kinds.items():
        (tmp_path / name).write_bytes(encoded(page[0], kind))
    from_pillow(Image.fromarray(page[0])).save(tmp_path / 'd.heic')
    (tmp_path / 'notes.txt').write_text('Not an image')
    records, errors = detect(capsys, tmp_path, with_errors=True)
    assert [len(record['polygons']) for record in records] == [8] * 5
    assert 'skipped 1 other file' in errors


@pytest.mark.parametrize('name', ['a.jpg', 'a.pdf', 'no suffix'])
def test_a_damaged_image_in_a_folder_is_an_error(name, page, tmp_path, capsys):
    (tmp_path / name).write_bytes(encoded(page[0], 'PDF' if 'pdf' in name else 'JPEG')[:2000])
    with pytest.raises(SystemExit, match='1'):
        detect(capsys, tmp_path)
    assert f'{name}: ' in capsys.readouterr().err


def test_a_truncated_pil_image_does_not_end_a_stream(page, detector):
    cut, errors = Image.open(io.BytesIO(encoded(page[0], 'PNG')[:900])), []
    assert [len(found) for found in detector.stream([cut, page[0]], errors.append)] == [8]
    assert 'truncated' in str(*errors)


def test_a_reused_frame_changes_no_result(page, detector):
    frame = page[0].copy()
    results = [detector(frame), *detector([frame])]
    frame[:] = 0
    for found in results:
        found.pixels()[:] = 0
        assert np.array_equal(found.pixels(), page[0]) and found.crops()[0].max() == 255
