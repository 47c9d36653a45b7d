"""Text detection in two lines of Python."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, overload

import cv2
import numpy as np
from PIL import Image

from .. import bundled
from ..geometry.instances import Instances
from ..geometry.polygons import rescale_all
from ..geometry.reading_order import reading_order
from .detections import Detections
from .images import MAX_PIXELS, ImageError, Source, opened, pixel_count, pixels_of, read_image
from .settings import Settings
from .tiling import find_text
from .zooming import merge, resize, zooms_for

_MAX_WORKERS = 12
# Larger images are held in memory one at a time.
_LARGE_PIXELS = 32_000_000


class TextDetector:
    """Finds text: `TextDetector()('photo.jpg').polygons`.

    Args:
        model: A checkpoint or an exported `.onnx` file; by default the bundled model.
        device: Such as 'cpu' or 'cuda:1'. By default a checkpoint takes a GPU if there is one,
            and the bundled model the CPU, where it starts at once.
        precision: 'float32', 'bfloat16' or 'float16'; by default the device's fastest.
        short_side, score_thr, quads: In place of the model's own image size, lowest score, and
            choice between rectangles and free outlines.
        tiles: Whether to look at a large image in its full resolution too; by default for scans.
        channel_order: Of arrays: 'rgb', or 'bgr' as from OpenCV.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        device: str | None = None,
        precision: str | None = None,
        short_side: int | None = None,
        score_thr: float | None = None,
        quads: bool | None = None,
        tiles: bool | None = None,
        channel_order: str = 'rgb',
    ) -> None:
        if channel_order not in ('rgb', 'bgr'):
            raise ValueError(f"channel_order must be 'rgb' or 'bgr', got {channel_order!r}")
        self._bgr = channel_order == 'bgr'
        self._tiles = tiles
        self._network = _open_model(model, device, precision)
        self._one_large = threading.Lock()
        settings = self._network.settings
        if short_side is not None:
            long_side = max(settings.long_side, 5 * short_side)
            zoom = max(settings.max_zoom, Settings.max_zoom)
            settings = replace(settings, short_side=short_side, long_side=long_side, max_zoom=zoom)
        if score_thr is not None:
            settings = replace(settings, score_thr=score_thr)
        decoder = replace(settings.decoder, min_text_score=settings.score_thr)
        self.settings = replace(
            settings, decoder=decoder if quads is None else replace(decoder, quads=quads)
        )

    @overload
    def __call__(self, images: Source) -> Detections: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, images: Iterable[Source]) -> list[Detections]: ...
    def __call__(self, images: Any) -> Detections | list[Detections]:
        """One result for a path, a PIL image or an array; a list of them for many."""
        if isinstance(images, np.ndarray):
            is_many = images.ndim == 4
        else:
            is_many = isinstance(images, Iterable) and not isinstance(images, str | bytes)
        return list(self.stream(images)) if is_many else self._detect(images)

    def stream(
        self, images: Iterable[Source], on_error: Callable[[ImageError], None] | None = None
    ) -> Iterator[Detections]:
        """Yield results in order, while threads read and decode the next few images.

        With `on_error`, an image that cannot be read is passed to it and skipped.
        """
        for future in self._started(images):
            try:
                detections = future.result()
            except ImageError as error:
                if on_error is None:
                    raise
                on_error(error)
            else:
                yield detections

    def _started(self, images: Iterable[Source]) -> Iterator[Future[Detections]]:
        workers = min(_MAX_WORKERS, max(2, cv2.getNumberOfCPUs()))
        pending: deque[Future[Detections]] = deque()
        pool = ThreadPoolExecutor(workers)
        try:
            for image in images:
                pending.append(pool.submit(self._detect, _detached(image)))
                if len(pending) > workers:
                    yield pending.popleft()
            yield from pending
        finally:
            pool.shutdown(cancel_futures=True)

    def _detect(self, source: Source) -> Detections:
        with ExitStack() as turn:
            with opened(source, self._bgr) as image:
                if pixel_count(image) > _LARGE_PIXELS:
                    turn.enter_context(self._one_large)
                pixels = pixels_of(image)
            del image
            found = self._find(pixels)
        found = found.take(reading_order(found.outlines))
        return Detections(
            found.outlines,
            found.scores,
            found.maps,
            path=source if isinstance(source, str | os.PathLike) else None,
            size=(pixels.shape[1], pixels.shape[0]),
            pixels=partial(read_image, source, self._bgr),
            settings=self.settings,
        )

    def _find(self, pixels: np.ndarray) -> Instances:
        zooms = zooms_for(pixels, self.settings, self._tiles)
        found = self._look(pixels, zooms[0])
        for finer, zoom in pairwise(zooms):
            found = merge(found, finer, self._look(pixels, zoom), zoom, self.settings.layout)
        return found

    def _look(self, pixels: np.ndarray, zoom: float) -> Instances:
        resized, size = resize(pixels, zoom), pixels.shape[1::-1]
        try:
            found = find_text(
                self._network, self.settings.decoder, resized, self.settings.layout.count
            )
        except FloatingPointError:
            raise ValueError('The model predicts NaN; its weights have probably diverged') from None
        exact_zoom = np.divide(resized.shape[1::-1], size).tolist()
        return replace(found, outlines=rescale_all(found.outlines, exact_zoom, size))


def _detached(image: Source) -> Source:
    """A caller may reuse a frame's buffer, or turn a PIL image's page, while it waits its turn."""
    if isinstance(image, Image.Image | np.ndarray) and pixel_count(image) <= MAX_PIXELS:
        return image.copy()
    return image


def _open_model(
    model: str | os.PathLike[str] | None, device: str | None, precision: str | None
) -> Any:
    suits_onnx = device in (None, 'cpu') and precision in (None, 'float32')
    name = os.fspath(
        model if model is not None else bundled.ONNX if suits_onnx else bundled.WEIGHTS
    )
    if '://' not in name and not Path(name).expanduser().is_file():
        raise FileNotFoundError(f'The model {name} does not exist')
    if not name.lower().endswith('.onnx'):
        from .torch_network import TorchNetwork

        return TorchNetwork(name, device, precision)
    if not suits_onnx:
        raise ValueError(
            f'{name} runs on the CPU as it was exported; only a checkpoint has a choice'
        )
    from .onnx_network import OnnxNetwork

    # OpenCV's count heeds affinity and a container's quota, unlike ONNX Runtime's.
    return OnnxNetwork(Path(name).expanduser(), cv2.getNumberOfCPUs())
