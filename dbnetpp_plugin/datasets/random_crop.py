"""Training augmentation as one affine warp."""

import math
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmocr.registry import TRANSFORMS

from ..geometry.polygons import as_points
from ..geometry.ribbon_labels import Lines

_GREY_FROM_BGR = np.array([0.114, 0.587, 0.299])


@TRANSFORMS.register_module()
class RandomTextCrop(BaseTransform):
    """Scale, turn, flip and crop a BGR image in one warp, then vary its colours.

    Polygons are mapped point by point and never cut, so an invalid one cannot break it, and
    text that leaves the crop keeps its true thickness. Those wholly outside are dropped.
    An image's `lines` become `gt_lines`, which is None where they are unknown.

    Args:
        size: The crop's side.
        scale: The range of the image's short side, in crop sides; drawn log-uniformly.
        zoom: In place of `scale`, the range of the factor on the image's own pixels.
        max_angle: In degrees, either way.
        text_prob: How often the crop is made to hold a text, rather than lie anywhere.
        brightness, saturation: The largest relative change of each.
        contrast: The range of the factor on the differences from the crop's mean colour.
        max_hue: The largest turn of the hues, in degrees.
        max_stretch: The largest factor by which the image gets wider or narrower.
        quarter_turn_prob, any_angle_prob: How often the image is also turned by one to three
            quarters, and how often by any angle, so that the model must read which way is up.
    """

    def __init__(
        self,
        size: int = 640,
        scale: tuple[float, float] = (0.5, 3.0),
        max_angle: float = 10,
        flip_prob: float = 0.5,
        text_prob: float = 0.875,
        brightness: float = 32 / 255,
        saturation: float = 0.5,
        contrast: tuple[float, float] = (1, 1),
        max_hue: float = 0,
        max_stretch: float = 1,
        quarter_turn_prob: float = 0,
        any_angle_prob: float = 0,
        zoom: tuple[float, float] | None = None,
    ) -> None:
        self.size = size
        self.scale = scale
        self.zoom = zoom
        self.max_angle = max_angle
        self.flip_prob = flip_prob
        self.text_prob = text_prob
        self.brightness = brightness
        self.saturation = saturation
        self.contrast = contrast
        self.max_hue = max_hue
        self.max_stretch = max_stretch
        self.quarter_turn_prob = quarter_turn_prob
        self.any_angle_prob = any_angle_prob

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        height, width = results['img'].shape[:2]
        linear = self._draw_linear_map(min(height, width))
        # The image's corners go last, as one more polygon.
        corners = [0, 0, width, 0, 0, height, width, height]
        counts = np.array([np.size(polygon) // 2 for polygon in (*results['gt_polygons'], corners)])
        points = as_points(np.concatenate([*results['gt_polygons'], corners], axis=None)) @ linear
        boxes = _boxes(points, counts)
        boxes, frame = boxes[:-1], boxes[-1]
        wanted = ~np.asarray(results['gt_ignored'], bool) & np.isfinite(boxes).all(axis=(1, 2))
        origin = self._draw_origin(frame, boxes[wanted]).astype(np.float32)

        # OpenCV puts whole numbers at pixel centres.
        shift = np.full(2, 0.5) @ linear - origin - 0.5
        crop = cv2.warpAffine(results['img'], np.c_[linear.T, shift], (self.size, self.size))
        results['img'] = cv2.transform(crop, self._draw_colour_map(cv2.mean(crop)[:3]))
        results['img_shape'] = (self.size, self.size)

        boxes -= origin
        kept = np.flatnonzero(self._shows(boxes))
        flat, ends = (points - origin).ravel(), 2 * counts.cumsum()[kept]
        spans = zip((ends - 2 * counts[kept]).tolist(), ends.tolist(), strict=True)
        results['gt_polygons'] = [flat[start:end] for start, end in spans]
        results['gt_lines'] = self._crop_lines(results.pop('lines', None), linear, origin)
        # Mirrored text reads in no direction.
        results['ordered'] = bool(results.get('ordered') and np.linalg.det(linear) > 0)
        if 'gt_bboxes' in results:
            results['gt_bboxes'] = boxes[kept].reshape(-1, 4)
        if 'gt_texts' in results:
            results['gt_texts'] = [results['gt_texts'][index] for index in kept]
        for key in results.keys() & {'gt_ignored', 'gt_bboxes_labels'}:
            results[key] = results[key][kept]
        return results

    def _shows(self, boxes: np.ndarray) -> np.ndarray:
        return ((boxes[:, 0] < self.size) & (boxes[:, 1] > 0)).all(axis=1)

    def _crop_lines(
        self, lines: Lines | None, linear: np.ndarray, origin: np.ndarray
    ) -> Lines | None:
        if lines is None or not len(lines.counts):
            return lines
        points = lines.points @ linear - origin
        kept = self._shows(_boxes(points, lines.counts))
        return Lines(points[kept.repeat(lines.counts)], lines.counts[kept], lines.ignored[kept])

    def _draw_linear_map(self, short_side: int) -> np.ndarray:
        """A 2×2 matrix for row vectors."""
        scale = _log_uniform(*self.zoom or self.scale)
        scale = scale if self.zoom else scale * self.size / short_side
        angle = math.radians(np.random.uniform(-self.max_angle, self.max_angle) + self._draw_turn())
        mirror = -1 if np.random.random() < self.flip_prob else 1
        across = mirror * _log_uniform(1 / self.max_stretch, self.max_stretch)
        cos, sin = scale * math.cos(angle), scale * math.sin(angle)
        return np.array([[across * cos, across * sin], [-sin, cos]], np.float32)

    def _draw_turn(self) -> float:
        """In degrees."""
        turn_prob = self.quarter_turn_prob + self.any_angle_prob
        if not turn_prob or (chance := np.random.random()) >= turn_prob:
            return 0
        is_square = chance < self.quarter_turn_prob
        return 90 * np.random.randint(1, 4) if is_square else np.random.uniform(0, 360)

    def _draw_origin(self, frame: np.ndarray, text_boxes: np.ndarray) -> np.ndarray:
        """The crop's top left corner: within the image, or around one that is smaller."""
        allowed = self._origins_holding(frame)
        if len(text_boxes) and np.random.random() < self.text_prob:
            box = text_boxes[np.random.randint(len(text_boxes))]
            allowed = np.clip(self._origins_holding(box), *allowed)
        return np.random.uniform(*allowed)

    def _origins_holding(self, box: np.ndarray) -> np.ndarray:
        """The lowest and highest origin at which the crop holds the box, or the box the crop."""
        return np.sort([box[0], box[1] - self.size], axis=0)

    def _draw_colour_map(self, mean: Sequence[float]) -> np.ndarray:
        """An affine map of colours, 3×4."""
        brightness = 1 + np.random.uniform(-self.brightness, self.brightness)
        saturation = 1 + np.random.uniform(-self.saturation, self.saturation)
        contrast = _log_uniform(*self.contrast)
        hue = math.radians(np.random.uniform(-self.max_hue, self.max_hue))
        around_grey, _ = cv2.Rodrigues(np.full(3, hue / math.sqrt(3)))
        linear = around_grey @ (saturation * np.eye(3) + (1 - saturation) * _GREY_FROM_BGR)
        return brightness * np.c_[contrast * linear, (1 - contrast) * linear @ mean]


def _boxes(points: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The lowest and highest corner of each polygon, (polygons, 2, 2); NaN for an empty one."""
    firsts = counts.cumsum() - counts
    boxes = np.stack([end.reduceat(points, firsts) for end in (np.minimum, np.maximum)], axis=1)
    boxes[counts == 0] = np.nan
    return boxes


def _log_uniform(low: float, high: float) -> float:
    return math.exp(np.random.uniform(math.log(low), math.log(high)))
