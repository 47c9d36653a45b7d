"""The bundled model beside RapidOCR, both with their default settings.

python benchmarks/quality.py outlines data/td500/textdet_test.json --unit line
python benchmarks/quality.py reading data/wildreceipt/textdet_test.json --count 60
python benchmarks/quality.py ink data/pages/textdet_test.json
"""

import argparse
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
from peers import Rapid, as_bgr, as_cells, labelled_images, match_counts, pixels_of

from dbnetpp_plugin import TextDetector
from dbnetpp_plugin.geometry.polygons import as_points, as_shapes, fill, overlapping_pairs

# The share of a text's ink that its outline must hold, and may take from its neighbours.
OWN_INK, OTHERS_INK = 0.98, 0.25


def outlines(images: list[dict], ours: TextDetector) -> dict[str, np.ndarray]:
    """By the IoU protocol. RapidOCR finds only lines."""
    peer, counts = Rapid() if ours.info.unit == 'line' else None, {}
    for image in images:
        pixels = pixels_of(image)
        found = {'Ours': ours(pixels).polygons}
        found |= {'RapidOCR': peer.lines(as_bgr(pixels))} if peer else {}
        for name, polygons in found.items():
            labels = image.get('lines', image['instances']) if peer else image['instances']
            counts[name] = counts.get(name, 0) + match_counts(labels, polygons)
    return counts


def reading(images: list[dict], ours: TextDetector) -> dict[str, np.ndarray]:
    """RapidOCR's recogniser reads each detector's crops. A labelled phrase counts if all of it is
    read; spaces and case do not count, as WildReceipt's transcriptions have no spaces.
    """
    peer, counts = Rapid(), Counter()
    for image in images:
        pixels = pixels_of(image)
        phrases = [squeezed(i['text']) for i in image['instances'] if i['text'] and not i['ignore']]
        read = {'Ours': peer.read_crops(ours(pixels, unit='line').crops())}
        read['RapidOCR'] = peer.read_page(as_bgr(pixels))
        for name, texts in read.items():
            page, hits = squeezed(''.join(texts)), 0
            total = len(page)
            for phrase in sorted(phrases, key=len, reverse=True):
                hits += len(phrase) * (phrase in page)
                page = page.replace(phrase, '\0', 1)
            counts[name] = counts[name] + np.array([hits, total, sum(map(len, phrases))])
    return counts


def squeezed(text: str) -> str:
    return ''.join(text.split()).lower()


def ink(images: list[dict], ours: TextDetector) -> dict[str, np.ndarray]:
    """A word counts if an outline of its own holds its ink, on generated pages."""
    counts = np.zeros(3)
    for image in images:
        pixels, labels = pixels_of(image), image['instances']
        grey, found = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), ours(pixels).polygons
        words = [as_points(label['polygon']) for label in labels]
        word, outline, shared = overlapping_pairs(as_shapes(words), as_shapes(found))
        is_real = np.array([not label['ignore'] for label in labels], bool)
        shares = shared / np.array([cv2.contourArea(points) for points in words])[word].clip(1)
        held = np.bincount(outline, shares > OTHERS_INK, len(found))
        is_own = (shares > 0.5) & (held[outline] == 1) & is_real[word]
        pairs = zip(word[is_own], outline[is_own], strict=True)
        hits = {w for w, o in pairs if ink_share(grey, words[w], found[o]) >= OWN_INK}
        counts += (
            len(hits),
            len(found) - len({*outline[~is_real[word] & (shares > 0.5)]}),
            is_real.sum(),
        )
    return {'Ours': counts}


def ink_share(grey: np.ndarray, word: np.ndarray, outline: np.ndarray) -> float:
    left, top = corner = word.min(axis=0).clip(0).astype(int)
    right, bottom = word.max(axis=0).astype(int) + 1
    window = grey[top:bottom, left:right]
    inside, covered = np.zeros((2, *window.shape), np.uint8)
    fill(inside, word - corner, 1)
    fill(covered, outline - corner, 1)
    shades = window[inside > 0]
    is_light = shades > cv2.threshold(shades, 0, 1, cv2.THRESH_OTSU)[0]
    is_ink = is_light if is_light.mean() < 0.5 else ~is_light
    return float(covered[inside > 0][is_ink].mean()) if is_ink.any() else 1


def main() -> None:
    measures = {measure.__name__: measure for measure in (outlines, reading, ink)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('measure', choices=measures)
    parser.add_argument('labels', type=Path, help="a split in MMOCR's JSON")
    parser.add_argument('--count', type=int, help='this many evenly spaced images')
    for option in ('--unit', '--model', '--precision'):
        parser.add_argument(option, help='as for dbnetpp detect')
    args = parser.parse_args()
    images = labelled_images(args.labels, args.count)
    ours = TextDetector(args.model, unit=args.unit, precision=args.precision)
    print(f'{len(images)} images\n| Detector | F | Precision | Recall |\n|---|--:|--:|--:|')
    for name, counts in measures[args.measure](images, ours).items():
        print(f'| {name} | {as_cells(counts)} |')


if __name__ == '__main__':
    main()
