"""The shared image loader and resizing rule, as transforms."""

import warnings
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmengine import fileio
from mmocr.datasets.transforms import LoadImageFromFile
from mmocr.registry import TRANSFORMS

from ..images.loading import ImageError, read_image
from ..images.resizing import Scaling, resize
from ..inference.tiling import MAX_WHOLE_PIXELS

# The key under which the model is handed an image that it must scale by itself.
UNSCALED = 'unscaled'


class UnreadableImageError(OSError):
    """Its arguments are the path and the cause."""

    def __init__(self, path: str, cause: str) -> None:
        super().__init__()
        self.args = (path, cause)


@TRANSFORMS.register_module()
class LoadImage(LoadImageFromFile):
    """MMOCR's `LoadImageFromFile`, with its arguments, and the pixels that `detect` sees."""

    # `MixtureSampler` may ask for several crops of an image in a row, which share one decoding.
    _last: tuple[str, np.ndarray] | None = None

    def transform(self, results: dict[str, Any]) -> dict[str, Any] | None:
        if self.color_type not in ('color', 'color_ignore_orientation') or self.file_client_args:
            return super().transform(results)
        path = results['img_path']
        if self._last is None or self._last[0] != path:
            if (loaded := self._load(path)) is None:
                return None
            self._last = (path, loaded)
        image = self._last[1].astype(np.float32 if self.to_float32 else np.uint8)
        return results | dict(img=image, img_shape=image.shape[:2], ori_shape=image.shape[:2])

    def _load(self, path: str) -> np.ndarray | None:
        try:
            is_local = self.backend_args is None and '://' not in path
            file = path if is_local else fileio.get(path, self.backend_args)
            pixels = read_image(file, exif=self.color_type == 'color')
            if min(pixels.shape[:2]) < self.min_size:
                raise ImageError(f'{path}: a side is shorter than {self.min_size} pixels')
        except (ImageError, OSError) as error:
            if not self.ignore_empty:
                raise UnreadableImageError(path, str(error).removeprefix(f'{path}: ')) from None
            warnings.warn(f'Skipping {error}', stacklevel=2)
            return None
        return cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR, pixels)


@TRANSFORMS.register_module()
class ResizeForTest(BaseTransform):
    """Resize as `detect` does. The arguments are those of `Scaling`.

    Args:
        scale: The limits of both sides, as for MMOCR's `Resize`.
    """

    def __init__(
        self, scale: tuple[int, int] | None = None, keep_ratio: bool = True, **scaling: Any
    ) -> None:
        if not keep_ratio:
            raise ValueError("ResizeForTest keeps the aspect ratio; use type='Resize' to change it")
        self.scaling = Scaling(**scaling)
        if scale is not None:
            self.scaling = replace(self.scaling, short_side=min(scale), long_side=max(scale))

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        image = results['img']
        resized = resize(image, self.scaling.first_scale(image))
        factors = np.divide(resized.shape[1::-1], image.shape[1::-1], dtype=np.float32)
        for key in results.keys() & {'gt_polygons', 'gt_bboxes'}:
            results[key] = [(each.reshape(-1, 2) * factors).ravel() for each in results[key]]
        is_one_pass = self.scaling.passes == 'one' and resized[..., 0].size <= MAX_WHOLE_PIXELS
        results[UNSCALED] = None if is_one_pass else (image, self.scaling)
        shape, scale_factor = resized.shape[:2], tuple(factors.tolist())
        return results | dict(img=resized, img_shape=shape, scale_factor=scale_factor)
