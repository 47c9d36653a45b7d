"""The connected regions of a map, each measured on its own pixels."""

from typing import NamedTuple

import cv2
import numpy as np

from .polygons import split

# A smaller hole, by its region's area or in pixels, is a flaw and not the inside of a ring.
_MIN_HOLE_SHARE = 0.1
_MIN_HOLE_AREA = 64
_NO_POINTS = np.empty((0, 1, 2), np.int32)


class Regions(NamedTuple):
    """One entry a region.

    Contours are int32, (points, 1, 2), through the indices of border pixels; `areas` are theirs.
    """

    contours: list[np.ndarray]
    holes: list[list[np.ndarray]]
    areas: np.ndarray
    pixels: np.ndarray
    means: np.ndarray
    peaks: np.ndarray
    scores: np.ndarray


def find_regions(
    values: np.ndarray, threshold: float, score_map: np.ndarray, min_score: float, top: int = 0
) -> Regions:
    """The regions of `values` above the threshold, also those that lie in another's hole.

    A score is the mean of `score_map`. Regions one pixel thin are left out. `top` is the row
    of the image at which the maps start.
    """
    row_peaks = values.max(axis=1)
    if np.isnan(row_peaks).any():
        raise FloatingPointError('the map holds NaN')
    # Most rows are empty, and one of each run of them keeps the regions apart.
    kept = row_peaks > threshold
    kept[1:] |= kept[:-1].copy()
    kept[0] = True
    rows = np.flatnonzero(kept)
    compact = values[rows]
    mask = compact > threshold

    count, labels = cv2.connectedComponents(mask.view(np.uint8))
    # Sums and maxima are far cheaper run by run than pixel by pixel.
    starts = _run_starts(mask)
    owners = labels.ravel()[starts[:-1]]
    pixels = np.bincount(owners, np.diff(starts), count).clip(1)

    def mean_of(rows_of_map: np.ndarray) -> np.ndarray:
        return (
            np.bincount(owners, np.add.reduceat(rows_of_map.ravel(), starts[:-1]), count) / pixels
        )

    means = mean_of(compact)
    scores = means if score_map is values else mean_of(score_map[rows])
    peaks = np.zeros(count, values.dtype)
    np.maximum.at(peaks, owners, np.maximum.reduceat(compact.ravel(), starts[:-1]))

    found, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    traced: np.ndarray = np.concatenate([_NO_POINTS, *found])
    ends = np.cumsum([len(contour) for contour in found], dtype=int)
    x, y = traced[ends - 1, 0].T
    contour_labels = labels[y, x].tolist()
    traced[:, 0, 1] = rows[traced[:, 0, 1]] + top
    outer: dict[int, np.ndarray] = {}
    holes: dict[int, list[np.ndarray]] = {}
    areas = np.zeros(count)
    is_sure = (scores >= min_score).tolist()
    for contour, label in zip(split(traced, ends), contour_labels, strict=True):
        if not is_sure[label]:
            continue
        # OpenCV walks outer borders anticlockwise, and those of holes clockwise.
        area = cv2.contourArea(contour, oriented=True)
        if area < 0:
            outer[label], areas[label] = contour, -area
        elif area > max(_MIN_HOLE_AREA, _MIN_HOLE_SHARE * pixels.item(label)):
            holes.setdefault(label, []).append(contour)
    order = sorted(outer)
    indices = np.array(order, int)
    return Regions(
        [outer[label] for label in order],
        [holes.get(label, []) for label in order],
        *(measure[indices] for measure in (areas, pixels, means, peaks, scores)),
    )


def _run_starts(mask: np.ndarray) -> np.ndarray:
    """The flat index at which each row's runs of equal values start, and the mask's size."""
    flat = mask.ravel()
    is_start = np.empty(flat.size + 1, bool)
    np.not_equal(flat[1:], flat[:-1], out=is_start[1:-1])
    is_start[:: mask.shape[1]] = True
    return np.flatnonzero(is_start)
