"""MMOCR's data set, with errors that say what to do."""

import gc
import logging
from pathlib import Path
from typing import Any

import cv2
from mmcv.transforms import LoadAnnotations, LoadImageFromFile
from mmengine.fileio import exists
from mmengine.logging import print_log
from mmocr.datasets import OCRDataset
from mmocr.registry import DATASETS

from ..geometry.implied_lines import imply_lines
from ..geometry.polygons import as_points
from ..geometry.ribbon_labels import Lines
from .random_crop import RandomTextCrop

_MAX_UNREADABLE_IN_A_ROW = 50
_LAYOUT = (
    '{"metainfo": {}, "data_list": [{"img_path": "imgs/1.jpg", "height": 480, "width": 640, '
    '"instances": [{"polygon": [x0, y0, x1, y1, ...], "ignore": false}]}]}'
)


@DATASETS.register_module()
class TextDetDataset(OCRDataset):
    """`OCRDataset`, with its arguments.

    Args:
        imply_lines: For upright photos: where an image has no `lines`, derive them and the
            reading direction from its words.
    """

    _unreadable_in_a_row = 0
    # The last image's index, the position of the crop in the pipeline, and what the crop was given.
    _uncropped: tuple[int, int, dict[str, Any]] | None = None

    def __init__(self, *args: Any, imply_lines: bool = False, **kwargs: Any) -> None:
        self.imply_lines = imply_lines
        super().__init__(*args, **kwargs)

    def full_init(self) -> None:
        # Labels hold no cycles, and looking for some would double the time that SynthText's take.
        gc.disable()
        try:
            super().full_init()
        finally:
            gc.enable()

    def load_data_list(self) -> list[dict[str, Any]]:
        if not exists(self.ann_file):
            raise FileNotFoundError(
                f'There are no labels at {Path(self.ann_file).absolute()}.\n'
                f"Put the data set in {self.data_root} or link it there, in MMOCR's format:\n"
                f'    {_LAYOUT}\n'
                'If it lies elsewhere, add --cfg-options train_dataloader.dataset.data_root=DIR '
                'val_dataloader.dataset.data_root=DIR test_dataloader.dataset.data_root=DIR'
            )
        try:
            images = super().load_data_list()
        except (AssertionError, KeyError, TypeError, ValueError) as error:
            raise ValueError(
                f"{self.ann_file} is not in MMOCR's format ({error}), which is:\n    {_LAYOUT}"
            ) from None
        if not images:
            raise ValueError(f'{self.ann_file} lists no images')
        # `ConcatDataset` wants equal metainfo, and where `prepare` took a set from differs.
        for key in ('source', 'held_out'):
            self._metainfo.pop(key, None)
        return images

    def prepare_data(self, idx: int) -> Any:
        """None, which makes MMEngine draw another, if a training image cannot be read."""
        if self._uncropped is not None and self._uncropped[0] == idx:
            first, results = self._uncropped[1], dict(self._uncropped[2])
        else:
            first, results = 0, self.get_data_info(idx)
        path, transforms = results['img_path'], self.pipeline.transforms
        for position, transform in enumerate(transforms[first:], first):
            # Several crops in a row may share one decoding, as the crop alters nothing in place.
            if isinstance(transform, RandomTextCrop) and _only_load(transforms[:position]):
                self._uncropped = (idx, position, dict(results))
            try:
                results = transform(results)
            except (OSError, cv2.error) as error:
                if not isinstance(transform, LoadImageFromFile):
                    raise
                return self._skip_unreadable(path, error)
            if results is None:
                return None
        self._unreadable_in_a_row = 0
        return results

    def _skip_unreadable(self, path: str, error: Exception) -> None:
        problem = f'{path}, listed in {self.ann_file}, cannot be read: {str(error).strip()}'
        if self.test_mode:
            raise OSError(f'The test image {problem}') from None
        self._unreadable_in_a_row += 1
        if self._unreadable_in_a_row >= _MAX_UNREADABLE_IN_A_ROW:
            raise OSError(f'Hardly any training image can be read. For one, {problem}') from None
        print_log(f'Skipping an image: {problem}', 'current', logging.WARNING)

    def parse_data_info(self, raw_data_info: dict[str, Any]) -> dict[str, Any]:
        image = super().parse_data_info(raw_data_info)
        if 'instances' not in image:
            raise ValueError(f'{image["img_path"]} has no "instances"')
        for instance in image['instances']:
            if 'polygon' not in instance or 'ignore' not in instance:
                raise ValueError(f'an instance of {image["img_path"]} lacks "polygon" or "ignore"')
            if len(instance['polygon']) % 2:
                raise ValueError(f'a polygon of {image["img_path"]} has an x without its y')
        if (lines := image.get('lines')) is not None:
            image['lines'] = _parsed_lines(lines, image['img_path'])
        elif self.imply_lines:
            _add_implied_lines(image)
        return image


def _only_load(transforms: list[Any]) -> bool:
    return all(isinstance(each, LoadImageFromFile | LoadAnnotations) for each in transforms)


def _parsed_lines(lines: list[dict[str, Any]], path: str) -> Lines:
    polygons = [line.get('polygon', ()) for line in lines]
    if any(len(polygon) < 6 or len(polygon) % 2 for polygon in polygons):
        raise ValueError(f'a line of {path} lacks a "polygon" of three or more points')
    return Lines.of(polygons, [line.get('ignore', False) for line in lines])


def _add_implied_lines(image: dict[str, Any]) -> None:
    instances = image['instances']
    outlines = [as_points(instance['polygon']) for instance in instances]
    words, ordered, lines, doubtful = imply_lines(outlines, [each['ignore'] for each in instances])
    if not image.get('ordered'):
        image['ordered'] = ordered
        for instance, word in zip(instances, words, strict=True):
            instance['polygon'] = word.ravel().tolist()
    image['lines'] = Lines.of(lines + doubtful, [False] * len(lines) + [True] * len(doubtful))
