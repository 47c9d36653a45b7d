"""The transform that draws labels in the loader's workers."""

from typing import Any

from mmcv.transforms import BaseTransform
from mmocr.datasets.transforms import PackTextDetInputs
from mmocr.registry import TRANSFORMS
from mmocr.structures import TextDetDataSample
from torch import Tensor

from ..geometry.labels import LabelSettings
from ..geometry.layout import MapLayout
from ..models.sample_labels import attach_labels


class LabelledSample(TextDetDataSample):
    def pin_memory(self) -> LabelledSample:
        """The data loader calls this, so that the maps upload while the device works."""
        self.db_labels: Tensor = self.db_labels.pin_memory()
        return self


@TRANSFORMS.register_module()
class DBLabels(BaseTransform):
    """Draw the targets that `DBPlusLoss` would otherwise draw in the training process.

    It goes last, after `PackTextDetInputs`. A runner gives it the loss's arguments.
    """

    def __init__(
        self,
        shrink_ratio: float = LabelSettings.shrink_ratio,
        min_sidelength: float = LabelSettings.min_sidelength,
        num_classes: int = 1,
        nesting_levels: int = 1,
        lines: bool = False,
    ) -> None:
        layout = MapLayout(num_classes, nesting_levels)
        self.settings = LabelSettings(shrink_ratio, min_sidelength, layout, lines)

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        if 'data_samples' not in results:
            # MMOCR's `browse_dataset` sets this on the last step, and has it pack each stage.
            if hasattr(self, 'meta_keys'):
                return PackTextDetInputs(self.meta_keys)(results)
            raise ValueError('Put DBLabels after PackTextDetInputs, which would drop its maps')
        packed = results['data_samples']
        attach_labels(packed, self.settings)
        if self.settings.lines:
            # Receiving the polygons of a batch of pages would take longer than a training step.
            del packed.gt_instances, packed.gt_lines
        sample = LabelledSample()
        sample.update(packed)
        return {**results, 'data_samples': sample}
