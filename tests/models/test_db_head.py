import pytest
import torch
from helpers import box, build, sample_with


@pytest.mark.parametrize('with_bias', [False, True])
@pytest.mark.parametrize('training', [False, True])
@pytest.mark.parametrize('mode', ['predict', 'loss', 'both'])
def test_maps_equal_dbheads(mode, training, with_bias):
    theirs, ours = (
        build(kind, in_channels=16, with_bias=with_bias).train(training)
        for kind in ('DBHead', 'DBPlusHead')
    )
    ours.load_state_dict(theirs.state_dict())
    features = torch.randn(2, 16, 5, 7)
    torch.testing.assert_close(
        ours(features, None, mode), theirs(features, None, mode), rtol=1e-4, atol=1e-4
    )
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


@pytest.mark.parametrize(('decode_from', 'expected_runs'), [('prob', 0), ('binary', 1)])
def test_threshold_branch_runs_only_when_decoding_needs_it(decode_from, expected_runs):
    postprocessor = dict(type='DBPlusPostprocessor', decode_from=decode_from)
    head = build('DBPlusHead', in_channels=16, postprocessor=postprocessor).eval()
    runs = []
    head.threshold[0].register_forward_hook(lambda *_: runs.append(1))
    (sample,) = head.predict(torch.randn(1, 16, 8, 8), [sample_with([], (32, 32))])
    assert len(runs) == expected_runs
    assert 'polygons' in sample.pred_instances


def test_loss_and_predict_gives_both():
    head, features = build('DBPlusHead', in_channels=16).eval(), torch.randn(1, 16, 8, 8)
    torch.nn.init.constant_(head.binarize[6].bias, 2)
    samples = [sample_with([box(2, 2, 25, 15)], (32, 32))]
    losses, (predicted,) = head.loss_and_predict(features, samples)
    assert losses == head.loss(features, samples)
    assert len(predicted.pred_instances) == 1


def test_an_unknown_mode_is_named():
    with pytest.raises(ValueError, match="got 'tensor'"):
        build('DBPlusHead', in_channels=16)(torch.randn(1, 16, 2, 2), None, 'tensor')
