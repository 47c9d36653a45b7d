import numpy as np
import pytest

from dbnetpp_plugin.geometry.reading_order import direction_of, reading_order, skew_of


def text(left, top, length, height=16):
    return left + 1j * top + np.array([0, length, length + 1j * height, 1j * height])


def column(left, top, count, length=300):
    """Ragged prose, with a gap after each fifth line."""
    lengths = np.resize([length, length - 30, length - 12, length, 90], count)
    return [text(left, top + 20 * row + 18 * (row // 5), n) for row, n in enumerate(lengths)]


def table(top, cells, pitch=20):
    return [text(left, top + pitch * row, n) for row in range(6) for left, n in cells]


PAGES = {
    'columns': [
        text(200, 0, 260, 30),
        *column(0, 60, 15),
        *column(330, 60, 12),
        text(305, 480, 20),
    ],
    'three columns': [line for left in (0, 230, 460) for line in column(left, 0, 10, 200)],
    'columns, a wide caption, columns': [
        *column(0, 0, 5),
        *column(330, 0, 5),
        text(0, 130, 630),
        *column(0, 180, 5),
        *column(330, 180, 5),
    ],
    'columns above a table': [
        *column(0, 0, 5),
        *column(330, 0, 5),
        *table(150, [(0, 60), (200, 40), (400, 50)]),
    ],
    'a bill': table(0, [(0, 70), (600, 45)]),
    'an invoice with long items': table(0, [(0, 320), (380, 20), (450, 60), (560, 70)]),
    'prose beside a chart': [*column(0, 0, 10), *(text(400, 9 + 40 * i, 40) for i in range(5))],
}


def rotated(texts, degrees):
    turn = np.exp(1j * np.radians(degrees))
    return [(each * turn).astype(np.complex64).view(np.float32).reshape(4, 2) for each in texts]


@pytest.mark.parametrize('degrees', [0, 2, -5, 15, 90, 180, -88])
@pytest.mark.parametrize('page', PAGES)
def test_lines_come_in_order_at_any_angle(page, degrees):
    shuffled = np.random.default_rng(0).permutation(len(PAGES[page]))
    lines = rotated([PAGES[page][index] for index in shuffled], degrees)
    angle = direction_of(lines)
    assert abs((angle - degrees + 180) % 360 - 180) < 0.01
    assert shuffled[reading_order(lines, angle)].tolist() == sorted(shuffled)


@pytest.mark.parametrize('degrees', [0, 5])
@pytest.mark.parametrize('page', ['columns', 'a bill'])
def test_words_without_lines_come_in_order(page, degrees):
    words = []
    for start, end, *_, below in PAGES[page]:
        length, height = (end - start).real, (below - start).imag
        edges = np.linspace(0, length + 6, int(length // 60) + 1 + (length < 60))
        words += [text(start.real + x, start.imag, edges[1] - 6, height) for x in edges[:-1]]
    words = rotated(words[::-1], degrees)
    order = reading_order(words, skew_of(words), joins=True)
    assert order.tolist() == [*range(len(words))][::-1]


def test_any_boxes_get_an_order():
    rng = np.random.default_rng(0)
    for count in range(0, 200, 9):
        boxes = rotated([text(*rng.uniform(0, [400, 300, 400, 25])) for _ in range(count)], 0)
        assert sorted(reading_order(boxes, joins=count % 2)) == [*range(count)]
