"""RapidOCR with its default settings, and scoring that needs no PyTorch. `pip install rapidocr`."""

import json
from pathlib import Path

import numpy as np
from rapidocr import RapidOCR

from dbnetpp_plugin.evaluation.overlaps import find_overlaps
from dbnetpp_plugin.evaluation.protocols import match_by_iou
from dbnetpp_plugin.images.loading import read_image


class Rapid:
    def __init__(self) -> None:
        self.engine = RapidOCR(params={'Global.log_level': 'error'})

    def lines(self, bgr: np.ndarray) -> list[np.ndarray]:
        boxes = getattr(self.engine(bgr, use_det=True, use_cls=False, use_rec=False), 'boxes', None)
        return [] if boxes is None else list(np.float32(boxes))

    def read_page(self, bgr: np.ndarray) -> list[str]:
        """With its own detector and its own crops."""
        return list(self.engine(bgr, use_det=True, use_cls=True, use_rec=True).txts or ())

    def read_crops(self, crops: list[np.ndarray]) -> list[str]:
        """With the same lowest score as `read_page`."""
        results = (
            self.engine(as_bgr(c), use_det=False, use_cls=False, use_rec=True) for c in crops
        )
        return [result.txts[0] for result in results if result.txts and result.scores[0] >= 0.5]


def as_bgr(pixels: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(pixels[..., ::-1])


def labelled_images(labels: Path, count: int | None) -> list[dict]:
    """Evenly spaced images of a prepared split."""
    images = json.loads(labels.read_bytes())['data_list']
    chosen = images[:: max(1, len(images) // count)][:count] if count else images
    return [image | dict(img_path=labels.parent / image['img_path']) for image in chosen]


def pixels_of(image: dict) -> np.ndarray:
    return read_image(image['img_path'], exif=False)


def match_counts(labels: list[dict], polygons: list[np.ndarray], iou: float = 0.5) -> np.ndarray:
    """The numbers of matches, detections and labels."""
    truth = ([label[key] for label in labels] for key in ('polygon', 'ignore'))
    overlaps = find_overlaps(*truth, polygons, np.ones(len(polygons)), 0.5)
    matches = match_by_iou(overlaps, iou).labels
    return np.array([*map(np.sum, (matches, overlaps.counted_detections, overlaps.counted_labels))])


def as_cells(counts: np.ndarray) -> str:
    """F, precision and recall, for a table."""
    matches, detections, labels = 100 * counts[0], max(1, counts[1]), max(1, counts[2])
    figures = (2 * matches / (detections + labels), matches / detections, matches / labels)
    return ' | '.join(f'{figure:.1f}' for figure in figures)
