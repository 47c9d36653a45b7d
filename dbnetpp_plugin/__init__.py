"""DBNet++ scene-text detection as an MMOCR plugin.

Importing this package registers its components. MMOCR takes seconds to import, so each
part waits for the library that it extends, and a program that needs none pays nothing.
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from wrapt import when_imported

from .compat import missing_names, stack
from .shipped_configs import config_path

if TYPE_CHECKING:
    from .inference.detector import TextDetector

__all__ = ['TextDetector', 'config_path']

_COMPONENTS = (
    'compat.center_line_targets',
    'compat.cpu_ranks',
    'models.asf_neck',
    'models.data_preprocessor',
    'models.db_head',
    'models.db_loss',
    'models.detector',
    'models.postprocessor',
    'models.resnet',
    'models.timm_backbone',
    'datasets.collation',
    'datasets.db_labels',
    'datasets.dataset',
    'datasets.random_crop',
    'datasets.sampler',
    'evaluation.metric',
    'evaluation.pictures',
    'engine.averaging',
    'engine.calibration',
    'engine.checkpoint_hook',
    'engine.fast_paths',
    'engine.guards',
    'engine.late_deformation',
    'engine.loss_monitor',
    'engine.optimizer',
    'engine.train_loop',
)

stack.check_versions()


def __getattr__(name: str) -> Any:
    if name != 'TextDetector':
        raise AttributeError(f'module {__name__!r} has no attribute {name!r}')
    return import_module('.inference.detector', __name__).TextDetector


@when_imported('mmengine.runner')
def _extend_mmengine(_: ModuleType) -> None:
    missing_names.supply_find_loader()
    import_module('.compat.checkpoints', __name__)


@when_imported('mmcv')
def _extend_mmcv(_: ModuleType) -> None:
    missing_names.supply_compiled_operators()
    missing_names.supply_numpy_aliases()
    missing_names.supply_to_child_processes()
    with stack.explain_import_errors():
        import_module('.models.deform_conv', __name__)


@when_imported('mmocr')
def _extend_mmocr(_: ModuleType) -> None:
    with stack.explain_import_errors():
        for module in _COMPONENTS:
            import_module(f'.{module}', __name__)


# A config's `custom_imports` is being read, so MMOCR is needed now.
if 'mmengine' in sys.modules:
    with stack.explain_import_errors():
        import_module('mmocr')
