"""The exact distance from the pixels near a polygon to its outline."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np


def distance_fields(
    outlines: Sequence[np.ndarray], reaches: Sequence[float], size: tuple[int, int]
) -> Iterator[tuple[int, int, int, np.ndarray]]:
    """Yield (index, top, left, field) for each outline that comes within its reach of the image.

    The field covers the pixels near the outline's box. It holds each pixel centre's distance to
    the nearest edge, in reaches and at most 1.
    """
    if not outlines:
        return
    # NumPy's overhead outweighs its work on one polygon, so all edges are prepared at once.
    counts = np.array([len(outline) for outline in outlines])
    firsts = counts.cumsum() - counts
    starts = np.concatenate(outlines).astype(np.float64)
    following = np.arange(1, len(starts) + 1)
    following[firsts + counts - 1] = firsts
    ends = starts[following]
    reach = np.repeat(reaches, counts)[:, None]
    angles = np.arctan2(*(ends - starts).T[::-1])
    along = np.array([np.cos(angles), np.sin(angles)]).T
    margin = reach * _margins(along, along[following])
    lows, highs = (
        np.clip(corner + 0.5, 0, size[::-1]).astype(int)
        for corner in (np.minimum(starts, ends) - margin, np.maximum(starts, ends) + margin)
    )
    edge_boxes = np.hstack([lows, highs]).tolist()
    boxes = np.hstack([np.minimum.reduceat(lows, firsts), np.maximum.reduceat(highs, firsts)])
    frames = _edge_frames((starts + ends) / 2 - lows, along / reach)
    half_lengths = np.hypot(*((ends - starts) / (2 * reach)).T).tolist()
    steps = np.ones((2, max(size)), np.float32)
    steps[0] = np.arange(0.5, max(size))
    rows = steps.T.copy()

    for index, (left, top, right, bottom) in enumerate(boxes.tolist()):
        if left == right or top == bottom:
            continue
        field = np.ones((bottom - top, right - left), np.float32)
        for edge in range(firsts[index], firsts[index] + counts[index]):
            x0, y0, x1, y1 = edge_boxes[edge]
            if x0 == x1 or y0 == y1:
                continue
            place = rows[: y1 - y0] @ frames[edge] @ steps[:, : x1 - x0]
            beyond_ends, across = place[0], place[1]
            np.abs(beyond_ends, out=beyond_ends)
            beyond_ends -= half_lengths[edge]
            cv2.threshold(beyond_ends, 0, 0, cv2.THRESH_TOZERO, beyond_ends)
            nearest = field[y0 - top : y1 - top, x0 - left : x1 - left]
            cv2.min(nearest, cv2.magnitude(beyond_ends, across, across), nearest)
        yield index, top, left, field


def _margins(along: np.ndarray, next_along: np.ndarray) -> np.ndarray:
    """How far, in x and y, the points nearest to an edge or its end can lie outside its box.

    They lie along its normal, or in the fan from that normal to the next edge's.
    """
    fan_holds_axis = along * next_along <= 0
    return np.where(fan_holds_axis, 1, np.maximum(abs(along), abs(next_along))[:, ::-1])


def _edge_frames(middles: np.ndarray, along: np.ndarray) -> np.ndarray:
    """Each edge's F, (2, 2, 2): [y, 1] · F · [x, 1] is a point's place along and across it."""
    of_x, of_y = along * (1, -1), along[:, ::-1]
    frames = np.zeros((len(along), 2, 2, 2), np.float32)
    frames[:, :, 1, 0] = of_x
    frames[:, :, 0, 1] = of_y
    frames[:, :, 1, 1] = -(of_x * middles[:, :1] + of_y * middles[:, 1:])
    return frames
