"""Pictures of hits, misses and false alarms, for `mim test --show-dir`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from mmengine.runner import Runner
from mmengine.visualization import LocalVisBackend
from mmocr.engine import VisualizationHook
from mmocr.registry import HOOKS

from ..datasets.wrappers import leaf_datasets
from ..evaluation.verdicts import Verdicts, draw_verdicts, verdicts_of
from .metric import TextDetMetric


@HOOKS.register_module()
class MatchPicturesHook(VisualizationHook):
    """MMOCR's `VisualizationHook`, drawing exactly what the run's `TextDetMetric` counts."""

    def after_val_iter(self, runner: Runner, batch_idx: int, data_batch: Any, outputs: Any) -> None:
        if self.enable and (runner.iter + batch_idx) % self.interval == 0:
            self._draw(runner, runner.val_loop, outputs, runner.iter + batch_idx)

    def after_test_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any, outputs: Any
    ) -> None:
        if self.enable:
            self._draw(runner, runner.test_loop, outputs, batch_idx)

    def _draw(self, runner: Runner, loop: Any, samples: Sequence[Any], step: int) -> None:
        ours = (metric for metric in loop.evaluator.metrics if isinstance(metric, TextDetMetric))
        metric = next(ours, None) or TextDetMetric()
        # The pipeline's own loader gives the labels' frame, whether or not it heeds EXIF.
        load = leaf_datasets(loop.dataloader.dataset)[0].pipeline.transforms[0]
        for sample in samples:
            image = load(dict(img_path=sample.img_path))['img'].astype(np.uint8)
            picture = draw_verdicts(image[..., ::-1], _verdicts(metric, sample.to_dict()))
            name = Path(sample.img_path).stem
            if self.show:
                runner.visualizer.show(picture, name, self.wait_time)
                continue
            # The visualizer's own `add_image` drops the pictures of every rank but the first.
            for backend in runner.visualizer._vis_backends.values():
                if runner.rank == 0 or isinstance(backend, LocalVisBackend):
                    backend.add_image(name, picture, step * runner.world_size + runner.rank)


def _verdicts(metric: TextDetMetric, sample: dict[str, Any]) -> Verdicts:
    overlaps = metric.overlaps(sample).scoring_at_least(metric.score_thrs[0])
    labels, detections = (sample[f'{kind}_instances']['polygons'] for kind in ('gt', 'pred'))
    return verdicts_of(overlaps, metric.match(overlaps), labels, detections)
