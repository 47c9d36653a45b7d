"""How many consecutive words of body text come in order, on DocBank's pages.

python benchmarks/reading_order.py DocBank_samples --count 50

DocBank says which words are body text, but lists them row by row across the columns. So the
order is that in which each page's PDF sets its words, which for LaTeX is the reading order.
"""

import argparse
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pypdfium2
import shapely

from dbnetpp_plugin import TextDetector
from dbnetpp_plugin.geometry.polygons import as_shapes
from dbnetpp_plugin.images.loading import read_image


@cache
def body_words(labels: Path) -> tuple[np.ndarray, np.ndarray]:
    """The words' centres in order, in thousandths of the page's sides, and which are body text."""
    rows = [line.split('\t') for line in labels.read_text(encoding='utf-8').splitlines()]
    boxes = np.array([row[1:5] for row in rows], float).reshape(-1, 2, 2)
    is_word = [sum(map(str.isalpha, row[0])) > 1 and '(cid:' not in row[0] for row in rows]
    is_body = [row[-1] in ('paragraph', 'abstract') for row in rows]
    centres = boxes.mean(axis=1)
    places = places_in_pdf(labels, centres)
    order = np.argsort(places, kind='stable')[(places < 0).sum() :]
    return centres[order], np.logical_and(is_word, is_body)[order]


def places_in_pdf(labels: Path, centres: np.ndarray) -> np.ndarray:
    """The index of the character at each point, or −1."""
    paper, number = labels.stem.rsplit('_', 1)
    with pypdfium2.PdfDocument(labels.with_name(f'{paper}_black.pdf')) as document:
        page = document[int(number)]
        text, (width, height) = page.get_textpage(), page.get_size()
        points = centres / 1000 * [width, -height] + [0, height]
        found = [text.get_index(x, y, 4, 4) for x, y in points.tolist()]
    return np.array([-1 if index is None else index for index in found])


def in_order(detector: TextDetector, labels: Path, degrees: float) -> tuple[int, int]:
    """The pairs whose second word is the very next detection, and all pairs that were found."""
    pixels = read_image(labels.with_name(f'{labels.stem}_ori.jpg'))
    size, (centres, is_body) = pixels.shape[1::-1], body_words(labels)
    turn = cv2.getRotationMatrix2D(np.divide(size, 2), degrees, 1)
    frame = size[::-1] if degrees % 180 == 90 else size
    turn[:, 2] += np.subtract(frame, size) / 2
    found = detector(cv2.warpAffine(pixels, turn, frame, borderValue=(255, 255, 255)))
    points = shapely.points(centres * size / 1000 @ turn[:, :2].T + turn[:, 2])
    word, outline = shapely.STRtree(as_shapes(found.polygons)).query(points, 'intersects')
    places = np.full(len(points), np.nan)
    places[word] = outline
    # Ranks among the matched detections, so that a word in two pieces is no gap.
    places[word] = np.searchsorted(np.unique(outline), places[word])
    steps = np.diff(places)[is_body[:-1] & is_body[1:]]
    return np.isin(steps, (0, 1)).sum(), np.isfinite(steps).sum()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('folder', type=Path)
    parser.add_argument('--count', type=int, default=100, help='this many evenly spaced pages')
    args = parser.parse_args()
    pages, detector = sorted(args.folder.glob('*.txt')), TextDetector()
    pages = pages[:: max(1, len(pages) // args.count)][: args.count]
    for degrees in (0, 5, 90, 180):
        right, pairs = np.sum([in_order(detector, page, degrees) for page in pages], axis=0)
        print(f'Rotated by {degrees}°: {right / pairs:.1%} of {pairs} pairs on {len(pages)} pages')


if __name__ == '__main__':
    main()
