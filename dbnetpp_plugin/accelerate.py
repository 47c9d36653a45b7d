"""The one-line upgrade: `custom_imports = dict(imports=['dbnetpp_plugin.accelerate'])`.

An unchanged MMOCR config then builds the fast components under MMOCR's names. Its data
pipeline and its postprocessor stay as they are, and so do its detections.
"""

from functools import cache
from typing import Any

from mmengine.logging import MMLogger
from mmengine.registry import MODELS as ROOT_MODELS
from mmocr.registry import MODELS

from .models.asf_neck import ASFNeck
from .models.db_head import DBPlusHead
from .models.db_loss import DBPlusLoss
from .models.deform_conv import FastDCNv2
from .models.detector import DBPlusNet


@cache
def _announce(logger: MMLogger) -> None:
    logger.info(
        'dbnetpp_plugin.accelerate: DBNet, FPNC, DBHead, DBModuleLoss and DCNv2 '
        'are replaced by their fast versions. Unless FPNC has an init_cfg, it is initialised as '
        'ASFNeck is, which learns faster'
    )


class _Announced:
    """Speaks when it is built: at import, the run's log does not exist yet."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        _announce(MMLogger.get_current_instance())
        super().__init__(*args, **kwargs)


@MODELS.register_module(force=True)
class DBNet(_Announced, DBPlusNet):
    pass


@MODELS.register_module(force=True)
class FPNC(_Announced, ASFNeck):
    pass


@MODELS.register_module(force=True)
class DBHead(_Announced, DBPlusHead):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs.setdefault('postprocessor', dict(type='DBPostprocessor', text_repr_type='quad'))
        super().__init__(*args, **kwargs)


@MODELS.register_module(force=True)
class DBModuleLoss(_Announced, DBPlusLoss):
    pass


@ROOT_MODELS.register_module(force=True)
class DCNv2(_Announced, FastDCNv2):
    pass
