import numpy as np
import pytest
import torch
from helpers import box, build, sample_with
from mmengine.runner.checkpoint import load_state_dict

from dbnetpp_plugin.geometry.ribbon_labels import Lines
from dbnetpp_plugin.models.line_loss import geometry_targets, image_weights, line_targets

WORDS = [box(4, 8, 20, 12), box(28, 8, 30, 12)]
LINES = Lines.of([box(4, 8, 54, 12)], [False])


def head_with(lines=True, **options):
    loss = dict(type='DBPlusLoss', size_balance=0.5, gap_weight=3, image_balance=0.7)
    return build('DBPlusHead', in_channels=16, lines=lines, module_loss=loss, **options)


def labels_for(head, words=WORDS, lines=LINES, ordered=True):
    sample = sample_with(words, (32, 64))
    sample.set_metainfo(dict(gt_lines=lines, ordered=ordered))
    return head.module_loss.stack_labels([sample], (32, 64), torch.device('cpu'))


def losses_on(head, labels):
    maps = head.training_maps(torch.randn(1, 16, 8, 16), (32, 64))
    return head.module_loss.compare(maps, labels)


def test_perfect_outputs_cost_nothing():
    head = head_with()
    labels = labels_for(head)
    maps = head.training_maps(torch.randn(1, 16, 8, 16), (32, 64))
    geometry, weights = geometry_targets(labels)
    losses = head.module_loss.compare(
        (*maps[:3], 40 * line_targets(labels)[0] - 20, geometry), labels
    )
    assert max(losses[f'loss_{name}'] for name in ('line', 'size', 'direction')) < 1e-4
    np.testing.assert_allclose(weights.sum((0, 2, 3)), [2, 1, 2], rtol=0.02)
    np.testing.assert_allclose(geometry[0, :4, 3, 10].exp(), [12, 3.6, 12, 3.6], rtol=0.02)


def test_what_is_unknown_teaches_nothing():
    head = head_with()
    losses = losses_on(head, labels_for(head, lines=None, ordered=False))
    sum(losses.values()).backward()
    is_taught = head.line_branch.bias.grad != 0
    assert is_taught.tolist() == [False] * 16 + [True] * 2 + [False] * 4


@pytest.mark.slow
def test_the_loss_is_one_graph_and_finite_in_bf16_without_text():
    head = head_with()
    compiled = torch.compile(losses_on, backend='eager', fullgraph=True)
    with torch.autocast('cpu', torch.bfloat16):
        losses = compiled(head, labels_for(head, [], Lines.of([], [])))
    assert all(loss.dtype == torch.float32 and loss.isfinite() for loss in losses.values())


def test_an_image_with_little_text_weighs_more():
    little, much = image_weights(torch.tensor([10.0, 1000]).view(2, 1, 1), 1).flatten()
    assert 10 < little / much < 100


def test_a_head_without_the_branch_passes_over_it_and_over_nothing_else():
    weights, plain = head_with().state_dict(), head_with(lines=False)
    plain.load_state_dict(weights)
    load_state_dict(plain, weights, strict=True)
    with pytest.raises(RuntimeError, match='other'):
        load_state_dict(plain, {**weights, 'other': torch.zeros(1)}, strict=True)


def test_only_a_new_run_starts_without_the_branch_and_none_with_half_of_it():
    head, weights = head_with(), head_with(lines=False).state_dict()
    with pytest.raises(RuntimeError, match='line_branch'):
        head.load_state_dict(weights)
    head.widen(weights)
    head.load_state_dict(weights)
    del weights['line_branch.bias']
    head.widen(weights)
    assert 'line_branch.bias' not in weights


def test_settings_that_cannot_work_are_refused():
    with pytest.raises(ValueError, match='one class'):
        head_with(num_classes=2)
    with pytest.raises(ValueError, match='needs DBPlusLoss'):
        build('DBPlusHead', in_channels=16, lines=True, module_loss=dict(type='DBModuleLoss'))
    with pytest.raises(ValueError, match='meta_keys'):
        head_with().module_loss.get_targets([sample_with(WORDS)])
    with pytest.raises(ValueError, match='image_balance'):
        build('DBPlusLoss', image_balance=2)
