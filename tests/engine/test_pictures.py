import numpy as np
import pytest
import torch
from helpers import box, runner_for, write_labels
from mmengine.structures import InstanceData
from PIL import Image

from dbnetpp_plugin.engine.pictures import COLOURS

BOXES = {verdict: box(120, 15 + 40 * row, 150, 20) for row, verdict in enumerate(COLOURS)}


@pytest.mark.parametrize('loop', ['val', 'test'])
def test_verdicts_are_drawn_in_their_colours_in_the_labels_frame(loop, config, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new('RGB', (300, 180)).save(tmp_path / 'turned.jpg', exif=exif)
    instances = [
        dict(polygon=BOXES[verdict].tolist(), ignore=verdict == 'ignored')
        for verdict in ('hit', 'miss', 'ignored')
    ]
    write_labels(tmp_path, [dict(img_path='turned.jpg', instances=instances)], 'test')
    config[f'{loop}_dataloader'].dataset.data_root = str(tmp_path)
    runner = runner_for(config, default_hooks__visualization__enable=True)

    def predict(_, samples):
        polygons = [BOXES['hit'], BOXES['false alarm']]
        samples[0].pred_instances = InstanceData(polygons=polygons, scores=torch.ones(2))
        return samples

    drawn = []
    runner.model.predict = predict
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(runner.visualizer, 'add_image', lambda name, image, step: drawn.append(image))
        getattr(runner, loop)()
    (picture,) = drawn
    assert picture.shape == (180, 300, 3)
    for verdict, polygon in BOXES.items():
        np.testing.assert_allclose(picture[int(polygon[1]), 200], COLOURS[verdict], atol=5)
