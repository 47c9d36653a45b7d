"""Text detection in two lines of Python."""

import os
from collections import deque
from collections.abc import Callable, Container, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, overload

import cv2
import numpy as np
from PIL import Image

from ..geometry.text_lines import arrange
from ..images.loading import (
    DPI,
    ImageError,
    Page,
    Source,
    detached,
    is_pdf,
    open_image,
    pages_of,
    read_image,
)
from ..images.resizing import Scaling
from ..model_info import ModelInfo
from .detections import Detections
from .network import Network, open_network
from .passes import find_text

_MAX_WORKERS = 12
# A stream starts no further image while those in work have this many pixels.
_MAX_PIXELS_IN_WORK = 64_000_000
# A forked process must not free its parent's networks, which would wait for threads it lacks.
_INHERITED: list[Network] = []


class TextDetector:
    """Finds text: `TextDetector()('photo.jpg').polygons`.

    Args:
        model: A checkpoint or an exported `.onnx` file; by default the bundled model.
        unit: 'word' or 'line', for a model with a line branch.
        device: Such as 'cpu' or 'cuda:1'. By default a checkpoint takes a GPU if there is one,
            and the bundled model the CPU, where it starts at once.
        precision: 'float32', 'bfloat16' or 'float16', or for the bundled model 'int8'; by
            default the device's fastest.
        config: A config file that you trust, for a checkpoint with components of your own.
        short_side, score_thr, quads: In place of the model's own image size, lowest score, and
            choice between rectangles and free outlines.
        tiles: True always adds passes up to the full resolution, and False never adds a pass.
        channel_order: Of arrays: 'rgb', or 'bgr' as from OpenCV.
        dpi: The resolution at which PDFs are rendered.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        unit: str | None = None,
        device: str | None = None,
        precision: str | None = None,
        config: str | os.PathLike[str] | None = None,
        short_side: int | None = None,
        score_thr: float | None = None,
        quads: bool | None = None,
        tiles: bool | None = None,
        channel_order: str = 'rgb',
        dpi: float = DPI,
    ) -> None:
        if channel_order not in ('rgb', 'bgr'):
            raise ValueError(f"channel_order must be 'rgb' or 'bgr', got {channel_order!r}")
        if not 10 <= dpi <= 2400:
            raise ValueError(f'dpi must be from 10 to 2400, got {dpi}')
        self.dpi = dpi
        self._bgr = channel_order == 'bgr'
        self._full_resolution = bool(tiles)
        self._open = partial(open_network, _absolute(model), device, precision, _absolute(config))
        self._networks = {os.getpid(): self._open()}
        info = self._network().info
        self.info = _with(
            info,
            unit=unit,
            score_thr=score_thr,
            decoder=_with(info.decoder, quads=quads),
            scaling=_scaling(info.scaling, short_side, tiles),
        )

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), '_networks': {}}

    @overload
    def __call__(self, images: Source, **options: Any) -> Detections: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, images: Iterable[Source], **options: Any) -> list[Detections]: ...
    def __call__(self, images: Any, **options: Any) -> Detections | list[Detections]:
        """One result for one image; a list for many, and for a PDF. The options are `stream`'s."""
        if _is_many(images):
            return list(self.stream(images, **options))
        image = detached(images)
        if is_pdf(image) or options.keys() - {'score_thr', 'unit'}:
            return list(self.stream([image], **options))
        return self._detect(self._held(image), _with(self.info, **options))

    def stream(
        self,
        images: Iterable[Source],
        on_error: Callable[[ImageError], None] | None = None,
        *,
        score_thr: float | None = None,
        unit: str | None = None,
        pages: Container[int] | None = None,
    ) -> Iterator[Detections]:
        """Yield results in order, while threads work on the next few images.

        Args:
            on_error: Is handed the error of each image that cannot be read, which is skipped.
            score_thr, unit: For this call only.
            pages: The pages of each PDF or TIFF to read, counted from 1.
        """
        info = _with(self.info, score_thr=score_thr, unit=unit)
        for future in self._started(images if _is_many(images) else [images], info, pages):  # type: ignore[list-item]
            try:
                detections = future.result()
            except ImageError as error:
                if on_error is None:
                    raise
                on_error(error)
            else:
                yield detections

    def _started(
        self, images: Iterable[Source], info: ModelInfo, pages: Container[int] | None
    ) -> Iterator[Future[Detections]]:
        self._network()
        workers = min(_MAX_WORKERS, max(2, cv2.getNumberOfCPUs()))
        pending: deque[tuple[Future[Detections], int]] = deque()
        pool = ThreadPoolExecutor(workers)
        try:
            for source, size in self._sources(images, pages):
                while pending and size + sum(n for _, n in pending) > _MAX_PIXELS_IN_WORK:
                    yield pending.popleft()[0]
                pending.append((pool.submit(self._detect, source, info), size))
                if len(pending) > workers:
                    yield pending.popleft()[0]
            yield from (future for future, _ in pending)
        finally:
            pool.shutdown(cancel_futures=True)

    def _sources(
        self, images: Iterable[Source], pages: Container[int] | None
    ) -> Iterator[tuple[Source | ImageError, int]]:
        """Each image or page with its pixel count. An error keeps its place in the order."""
        for image in images:
            try:
                source: Any = self._held(detached(image))
                is_file = isinstance(source, str | os.PathLike | bytes)
                has_pages = is_file and (pages is not None or is_pdf(source))
                for each in pages_of(source, pages, self.dpi) if has_pages else [source]:
                    yield each, _pixel_count(each)
            except ImageError as error:
                yield error, 0

    def _held(self, source: Source) -> Source:
        """A caller may reuse a frame's buffer, or turn a PIL image's page, at any time."""
        if not isinstance(source, Image.Image | np.ndarray):
            return source
        pixels = read_image(source, self._bgr)
        is_callers = isinstance(source, np.ndarray) and np.may_share_memory(pixels, source)
        return pixels.copy() if is_callers else pixels

    def _network(self) -> Network:
        """A process that was forked, or has unpickled the detector, opens the model again."""
        if os.getpid() not in self._networks:
            _INHERITED.extend(self._networks.values())
            self._networks = {os.getpid(): self._open()}
        return self._networks[os.getpid()]

    def _detect(self, source: Source | ImageError, info: ModelInfo) -> Detections:
        if isinstance(source, ImageError):
            raise source
        pixels = read_image(source)
        lowest = min(info.decoder.min_text_score, info.score_thr)
        info = replace(info, decoder=replace(info.decoder, min_text_score=lowest))
        try:
            found = find_text(self._network(), info, pixels, self._full_resolution)
        except FloatingPointError:
            raise ValueError('The model predicts NaN; its weights have probably diverged') from None
        size = (pixels.shape[1], pixels.shape[0])
        return Detections.of(arrange(found, size, info.lines, info.score_thr), source, size, info)


def _with[T](settings: T, **changes: Any) -> T:
    return replace(settings, **{k: v for k, v in changes.items() if v is not None})  # type: ignore[type-var]


def _scaling(scaling: Scaling, short_side: int | None, tiles: bool | None) -> Scaling:
    if short_side is not None:
        long_side = max(scaling.long_side, 5 * short_side)
        max_scale = max(scaling.max_scale, Scaling.max_scale)
        passes = 'large' if scaling.passes == 'adaptive' else scaling.passes
        scaling = Scaling(short_side, long_side, max_scale, passes)
    return replace(scaling, passes='one') if tiles is False else scaling


def _absolute(name: str | os.PathLike[str] | None) -> str | os.PathLike[str] | None:
    """Another process may have another working folder."""
    return name if name is None or '://' in os.fspath(name) else Path(name).expanduser().absolute()


def _is_many(images: Any) -> bool:
    if isinstance(images, np.ndarray):
        return images.ndim == 4
    is_one = isinstance(images, str | bytes | bytearray | memoryview) or hasattr(images, 'read')
    return isinstance(images, Iterable) and not is_one


def _pixel_count(source: Any) -> int:
    if isinstance(source, np.ndarray):
        return source.size // 3
    if isinstance(source, Page) and source.scale:
        return 0  # Pages are rendered one at a time.
    with open_image(source) as image:
        return image.width * image.height
