"""MMOCR's data set, with errors that say what to do."""

import gc
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mmengine.fileio import exists
from mmengine.logging import print_log
from mmocr.datasets import OCRDataset
from mmocr.registry import DATASETS

from ..config_search import configs_of_type
from ..geometry.implied_lines import imply_lines
from ..geometry.polygons import as_points
from ..geometry.ribbon_labels import Lines
from ..model_info import UNITS
from .image_loading import LoadImage, UnreadableImageError
from .named_settings import complete_pipeline

_MAX_UNREADABLE_IN_A_ROW = 50
_LAYOUT = (
    '{"metainfo": {}, "data_list": [{"img_path": "imgs/1.jpg", "height": 480, "width": 640, '
    '"instances": [{"polygon": [x0, y0, x1, y1, ...], "ignore": false}]}]}'
)


@DATASETS.register_module()
class TextDetDataset(OCRDataset):
    """`OCRDataset`, with its arguments.

    Args:
        crop, resize: The arguments of the pipeline's `RandomTextCrop` and `ResizeForTest`, by name.
            Those that the pipeline itself gives win.
        unit: 'line' if the texts to learn are lines: an image's `lines`, or else its `instances`.
            They also train a model's line branch.
        imply_lines: For upright photos: where an image has no `lines`, derive them and the
            reading direction from its words.
    """

    _unreadable_in_a_row = 0

    def __init__(
        self,
        *args: Any,
        pipeline: Sequence[Any] = (),
        crop: dict[str, Any] | None = None,
        resize: dict[str, Any] | None = None,
        unit: str = 'word',
        imply_lines: bool = False,
        **kwargs: Any,
    ) -> None:
        if unit not in UNITS:
            raise ValueError(f"unit must be 'word' or 'line', got {unit!r}")
        self.unit = unit
        self.imply_lines = imply_lines
        steps = complete_pipeline(pipeline or (), dict(crop=crop, resize=resize))
        for step in configs_of_type(steps, 'LoadImageFromFile'):
            # Configs keep MMOCR's name, by which its tools and inferencers find the step.
            step['type'] = LoadImage
        super().__init__(*args, pipeline=steps, **kwargs)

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
        try:
            results = super().prepare_data(idx)
        except UnreadableImageError as error:
            return self._skip_unreadable(*error.args)
        self._unreadable_in_a_row = 0
        return results

    def _skip_unreadable(self, path: str, cause: str) -> None:
        problem = f'{path}, listed in {self.ann_file}, cannot be read: {cause}'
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
            if self.unit == 'line':
                image['instances'] = [_as_instance(line) for line in lines]
        elif self.unit == 'line' or self.imply_lines:
            _add_implied_lines(image, are_lines=self.unit == 'line')
        return image


def _as_instance(line: dict[str, Any]) -> dict[str, Any]:
    return dict(polygon=line['polygon'], ignore=line.get('ignore', False), bbox_label=0)


def _parsed_lines(lines: list[dict[str, Any]], path: str) -> Lines:
    polygons = [line.get('polygon', ()) for line in lines]
    if any(len(polygon) < 6 or len(polygon) % 2 for polygon in polygons):
        raise ValueError(f'a line of {path} lacks a "polygon" of three or more points')
    return Lines.of(polygons, [line.get('ignore', False) for line in lines])


def _add_implied_lines(image: dict[str, Any], are_lines: bool) -> None:
    instances = image['instances']
    ignored = [instance['ignore'] for instance in instances]
    outlines = [as_points(instance['polygon']) for instance in instances]
    words, ordered, lines, doubtful = imply_lines(outlines, ignored)
    if not image.get('ordered'):
        image['ordered'] = ordered
        for instance, word in zip(instances, words, strict=True):
            instance['polygon'] = word.ravel().tolist()
    if are_lines:
        lines, doubtful = [i['polygon'] for i in instances if not i['ignore'] and i['polygon']], []
    image['lines'] = Lines.of(lines + doubtful, [False] * len(lines) + [True] * len(doubtful))
