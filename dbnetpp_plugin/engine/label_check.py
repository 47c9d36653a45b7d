"""A look at the training labels before any time is spent on them."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from mmengine.hooks import Hook
from mmengine.runner import Runner

from ..datasets.wrappers import leaf_datasets
from ..geometry.polygons import as_points, repair_all

# Counting all of SynthText would take minutes.
_MAX_COUNTED_IMAGES = 1000
_SOUND, _REPAIRED, _BROKEN, _DONT_CARE = 'sound', 'repaired', 'beyond repair', "don't-care"


class LabelCheckHook(Hook):
    """Log how many labels are repaired or ignored, and stop if none is left to learn from."""

    def before_train(self, runner: Runner) -> None:
        dataset = runner.train_dataloader.dataset
        # Only a data set of MMEngine's kind shows its labels without loading the images.
        if not hasattr(dataset, 'get_data_info') or 'instances' not in dataset.get_data_info(0):
            return
        everything = range(len(dataset))
        counted = everything[:: 1 + (len(dataset) - 1) // _MAX_COUNTED_IMAGES]
        counts = Counter(_verdicts(dataset, counted))
        summary = ', '.join(f'{counts[v]} {v}' for v in (_SOUND, _REPAIRED, _BROKEN, _DONT_CARE))
        if not any(verdict in (_SOUND, _REPAIRED) for verdict in _verdicts(dataset, everything)):
            files = ', '.join(str(part.ann_file) for part in leaf_datasets(dataset))
            raise ValueError(
                f'There is no text to learn from in {files}: '
                f'{summary}. Real text needs a polygon of three or more points and "ignore": false.'
            )
        runner.logger.info(f'Labels of {len(counted)} of {len(dataset)} training images: {summary}')


def _verdicts(dataset: Any, indices: range) -> Iterator[str]:
    for index in indices:
        instances = dataset.get_data_info(index)['instances']
        labelled = [as_points(instance.get('polygon', ())) for instance in instances]
        for instance, points, outline in zip(
            instances, labelled, repair_all(labelled), strict=True
        ):
            if instance.get('ignore'):
                yield _DONT_CARE
            elif outline is None:
                yield _BROKEN
            else:
                yield _SOUND if outline is points else _REPAIRED
