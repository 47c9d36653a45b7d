"""DBNet++ text detection: a light detector, and a plugin that trains it in MMOCR."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import registration
from .extras import explaining_opencv
from .shipped_configs import config_path

if TYPE_CHECKING:
    from .images.loading import ImageError
    from .inference.detections import Detections
    from .inference.detector import TextDetector

__version__ = '0.3.0'
__all__ = ['Detections', 'ImageError', 'TextDetector', 'config_path']

# These load OpenCV, which `dbnetpp --help` and a config's `_base_` can do without.
_LAZY = dict(
    Detections='inference.detections',
    ImageError='images.loading',
    TextDetector='inference.detector',
)


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f'module {__name__!r} has no attribute {name!r}')
    with explaining_opencv():
        return getattr(import_module(f'.{_LAZY[name]}', __name__), name)


registration.register_with_mmocr()
