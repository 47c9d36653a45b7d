"""The bundled model with its default settings, on pages of every size and direction."""

import cv2
import numpy as np
import pytest
from helpers import printed, same_outlines

from dbnetpp_plugin import TextDetector

PROSE = 'the harbour master will meet every ship that brings fresh goods early today'.split()  # noqa: SIM905


@pytest.fixture(scope='module')
def detector():
    return TextDetector()


def paragraph(size, rows, font_size, left=30, top=50):
    """Six words in each line, a space apart."""
    words = []
    for row in range(rows):
        x = left
        for word in np.roll(PROSE, -5 * row)[:6].tolist():
            words.append((word, x, top + round(1.5 * font_size * row)))
            (box,) = printed(
                (20 * font_size, 3 * font_size), [(word, 5, 2 * font_size)], font_size
            )[1]
            x += round(np.ptp(box[:, 0]) + 0.4 * font_size)
    return printed(size, words, font_size)


def test_each_word_knows_its_line(detector):
    pixels, boxes = paragraph((600, 260), 5, 22)
    words, lines = detector(pixels), detector(pixels, unit='line')
    assert same_outlines(words.polygons, boxes) and abs(words.angle) < 0.5
    assert words.line_indices.tolist() == np.repeat(range(5), 6).tolist()
    assert same_outlines(lines.polygons, words.lines, 0.999)


def test_a_page_on_its_side_gives_upright_crops_in_order(detector):
    pixels, _ = paragraph((600, 260), 5, 22)
    upright, found = detector([pixels, np.rot90(pixels, -1)], unit='line')
    assert round(found.angle) == 90 and len(found) == len(upright)
    for pair in zip(upright.crops(), found.crops(), strict=True):
        one, other = (cv2.resize(crop, (40, 4), interpolation=cv2.INTER_AREA) for crop in pair)
        flipped = other[::-1, ::-1]
        assert np.corrcoef([one.ravel(), other.ravel(), flipped.ravel()])[0, 1:].argmax() == 0


@pytest.mark.parametrize(
    ('size', 'words'),
    [
        ((110, 32), [('Invoice', 14, 24, 22)]),
        ((1500, 520), [('OPEN', 30, 440, 500)]),
        ((600, 9000), [('first', 40, 60, 16), ('last', 300, 8950, 16)]),
        ((3000, 3000), [('Valve', 1060, 1096, 12), ('Outlet', 2150, 2700, 12)]),
    ],
)
@pytest.mark.slow
def test_text_of_any_size_needs_no_option(size, words, detector):
    pixels, boxes = printed(size, words)
    assert same_outlines(detector(pixels).polygons, boxes)


def test_single_characters_and_amounts_get_outlines_of_their_own(detector):
    cells = ['7', '1,234.50', 'A', '2024-03-15']
    rows = [[(c, 40 + 130 * i, 60 + 50 * row) for i, c in enumerate(cells)] for row in range(3)]
    pixels, boxes = printed((700, 220), [cell for row in rows for cell in row])
    # A lone character scores only about as much as the default threshold.
    assert same_outlines(detector(pixels, score_thr=0.58).polygons, boxes)


def test_a_skewed_bill_is_read_row_by_row(detector):
    words = [
        (t, x, 90 + 34 * row) for row in range(8) for t, x in ((PROSE[row + 1], 60), ('18.50', 740))
    ]
    pixels, boxes = printed((900, 420), words)
    turn = cv2.getRotationMatrix2D((450, 210), 2, 1)
    found = detector(cv2.warpAffine(pixels, turn, (900, 420), borderValue=(255, 255, 255)))
    assert same_outlines(found.polygons, [cv2.transform(box[None], turn) for box in boxes])
