import pytest
import safetensors.torch
import torch
from helpers import log_of, read_labels, runner_for, train, write_labels

pytestmark = pytest.mark.slow


def test_a_checkpoint_that_does_not_fit_is_an_error_that_names_the_keys(config, tmp_path):
    plain = runner_for(config, model__neck__asf_cfg=None)
    torch.save(dict(state_dict=plain.model.state_dict()), tmp_path / 'plain.pth')
    with pytest.raises(ValueError, match=r'(?s)plain\.pth does not fit.*neck\.asf_conv'):
        runner_for(config, load_from=str(tmp_path / 'plain.pth')).test()


def test_load_from_reads_safetensors_and_testing_uses_those_weights(config, tmp_path):
    source = runner_for(config, randomness__seed=1).model
    weights = {key: value.contiguous() for key, value in source.state_dict().items()}
    safetensors.torch.save_file(weights, tmp_path / 'a.safetensors')
    runner = runner_for(config, load_from=str(tmp_path / 'a.safetensors'), resume=True)
    seen = []
    runner.model.neck.register_forward_hook(
        lambda neck, *_: seen.append(neck.asf_conv.conv.weight.clone())
    )
    runner.test()
    assert torch.equal(seen[0], source.neck.asf_conv.conv.weight)


def test_all_dont_care_stops_before_training(config, data_root, tmp_path):
    images = read_labels(data_root)
    for image in images:
        image['instances'] = [dict(instance, ignore=True) for instance in image['instances']]
    runner = runner_for(
        config, train_dataloader__dataset__data_root=str(write_labels(tmp_path, images))
    )
    with pytest.raises(ValueError, match=r'no text to learn from in .*textdet_train\.json'):
        runner.train()
    assert runner.iter == 0


def test_broken_labels_are_counted_and_trained_around(config, data_root, tmp_path):
    polygons = [[5, 5, 60, 5, 60, 30, 5, 30], [5, 40, 60, 40, 5, 70, 60, 70], [9, 9], [1, 2, 30, 4]]
    instances = [dict(polygon=polygon, ignore=False) for polygon in polygons]
    write_labels(tmp_path, [dict(read_labels(data_root)[0], instances=instances)])
    runner = train(config, train_dataloader__dataset__data_root=str(tmp_path))
    assert "1 sound, 1 repaired, 2 beyond repair, 0 don't-care" in log_of(runner)
