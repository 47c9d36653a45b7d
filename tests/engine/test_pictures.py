import numpy as np
import pytest
import torch
from helpers import box, runner_for, write_labels
from mmengine.structures import InstanceData
from mmengine.visualization import LocalVisBackend
from PIL import Image

from dbnetpp_plugin.evaluation.verdicts import COLOURS

BOXES = {verdict: box(120, 15 + 40 * row, 150, 20) for row, verdict in enumerate(COLOURS)}


@pytest.mark.parametrize('loop', ['val', 'test'])
@pytest.mark.slow
def test_verdicts_are_saved_in_their_colours_in_the_labels_frame(
    loop, config, tmp_path, monkeypatch
):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new('RGB', (300, 180)).save(tmp_path / 'rotated.jpg', exif=exif)
    instances = [
        dict(polygon=BOXES[verdict].tolist(), ignore=verdict == 'ignored')
        for verdict in ('hit', 'miss', 'ignored')
    ]
    write_labels(tmp_path, [dict(img_path='rotated.jpg', instances=instances)], 'test')
    config[f'{loop}_dataloader'].dataset.data_root = str(tmp_path)
    runner = runner_for(config, default_hooks__visualization__enable=True)

    def predict(_, samples):
        polygons = [BOXES['hit'], BOXES['false alarm']]
        samples[0].pred_instances = InstanceData(polygons=polygons, scores=torch.ones(2))
        return samples

    runner.model.predict = predict
    # MMEngine keeps one visualizer per name, with the folder of the first run that built it.
    backend = LocalVisBackend(str(tmp_path / 'pictures'))
    monkeypatch.setattr(runner.visualizer, '_vis_backends', dict(local=backend))
    getattr(runner, loop)()
    picture = np.asarray(Image.open(tmp_path / 'pictures' / 'vis_image' / 'rotated_0.png'))
    assert picture.shape[0] > 180 and picture.shape[1] == 300
    for verdict, polygon in BOXES.items():
        np.testing.assert_allclose(picture[int(polygon[1]) - 2, 200], COLOURS[verdict], atol=30)
