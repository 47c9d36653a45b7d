from collections import Counter

import pytest
from helpers import box, write_labels
from mmengine.registry import DATA_SAMPLERS, DATASETS
from torch.utils.data import ConcatDataset

from dbnetpp_plugin.datasets.sampler import MixtureSampler


@pytest.fixture
def dataset(tmp_path):
    """Four images without counted text, and then one with 4 words and one with 16."""
    word = dict(polygon=box(0, 0, 9, 9).tolist(), ignore=False)
    texts = [[], [], [], [dict(word, ignore=True)] * 50, [word] * 4, [word] * 16]
    images = [dict(img_path='a.jpg', height=9, width=9, instances=each) for each in texts]
    root = str(write_labels(tmp_path, images))
    return DATASETS.build(
        dict(type='TextDetDataset', data_root=root, ann_file='textdet_train.json')
    )


def sampler_of(dataset, **options):
    return DATA_SAMPLERS.build(dict(type='TextCountSampler', dataset=dataset, seed=0, **options))


@pytest.mark.parametrize(('power', 'weights'), [(0, [1] * 6), (0.5, [1, 1, 1, 1, 2, 4])])
def test_images_are_drawn_by_their_count_of_texts(power, weights, dataset):
    sampler, drawn = sampler_of(dataset, power=power), Counter()
    for epoch in range(500):
        sampler.set_epoch(epoch)
        drawn.update(sampler)
    shares = [drawn[index] / 3000 for index in range(6)]
    assert shares == pytest.approx([weight / sum(weights) for weight in weights], abs=0.02)


def test_ranks_share_one_epoch(dataset, monkeypatch):
    whole = list(sampler_of(dataset))
    for rank in (0, 1):
        monkeypatch.setattr('mmengine.dataset.sampler.get_dist_info', lambda rank=rank: (rank, 2))
        assert list(sampler_of(dataset)) == whole[rank::2]


def test_a_mixture_gives_each_set_its_share_and_each_image_its_turn():
    both = ConcatDataset([range(3), range(60)])
    sampler, drawn = MixtureSampler(both, (1, 3), epoch_size=40, crops_per_image=2, seed=0), []
    for epoch in range(4):
        sampler.set_epoch(epoch)
        indices = list(sampler)
        assert len(indices) == len(sampler) == 40 and indices[::2] == indices[1::2]
        assert sum(index < 3 for index in indices) == 10
        drawn += indices[::2]
    assert sorted(index for index in drawn if index >= 3) == list(range(3, 63))
    with pytest.raises(ValueError, match='each of 2'):
        MixtureSampler(both, (1,), epoch_size=40)
