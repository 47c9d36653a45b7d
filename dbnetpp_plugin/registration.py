"""All that importing the plugin does to the OpenMMLab packages.

MMOCR takes seconds to import, so each step waits for the library that it extends. A program that
only finds text imports none of them, and pays nothing.
"""

import sys
from importlib import import_module

from wrapt import register_post_import_hook

from .compat import missing_names, stack

# Importing each of these registers its classes, or applies its fix.
_MODULES = (
    'compat.center_line_targets',
    'compat.cpu_ranks',
    'models.deform_conv',
    'models.asf_neck',
    'models.data_preprocessor',
    'models.db_head',
    'models.db_loss',
    'models.detector',
    'models.multi_scale',
    'models.postprocessor',
    'models.resnet',
    'models.timm_backbone',
    'datasets.collation',
    'datasets.dataset',
    'datasets.db_labels',
    'datasets.inferencers',
    'datasets.random_crop',
    'datasets.sampler',
    'engine.attachment',
    'engine.averaging',
    'engine.fast_paths',
    'engine.fine_tuning',
    'engine.late_deformation',
    'engine.loss_monitor',
    'engine.optimizer',
    'engine.pictures',
)


def register_with_mmocr() -> None:
    """Register the components as soon as MMOCR is imported."""
    # With MMEngine loaded, a config's `custom_imports` is being read, which needs them now.
    is_needed_now = 'mmengine' in sys.modules
    if is_needed_now:
        stack.check_versions()
    register_post_import_hook(_extend_mmengine, 'mmengine.runner')
    register_post_import_hook(_extend_mmcv, 'mmcv')
    register_post_import_hook(_extend_mmocr, 'mmocr')
    if is_needed_now:
        require_mmocr()


def require_mmocr() -> None:
    """The packages that need MMOCR start with this, so any module can be the first import."""
    if 'mmocr' not in sys.modules:
        stack.check_versions()
        with stack.explain_import_errors():
            import_module('mmocr')


def _extend_mmengine(_: object) -> None:
    missing_names.supply_find_loader()
    import_module('.compat.checkpoints', __package__)


def _extend_mmcv(_: object) -> None:
    missing_names.supply_compiled_operators()
    missing_names.supply_numpy_aliases()
    missing_names.supply_to_child_processes()


def _extend_mmocr(_: object) -> None:
    with stack.explain_import_errors():
        for module in _MODULES:
            import_module(f'.{module}', __package__)
