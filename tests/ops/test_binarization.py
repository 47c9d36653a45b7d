import pytest
import torch
from helpers import build
from hypothesis import given
from hypothesis import strategies as st

from dbnetpp_plugin.ops.binarization import balanced_bce, top_k_weights


@given(st.lists(st.tuples(st.floats(0, 1e4, width=32), st.booleans()), min_size=1), st.floats(0, 1))
def test_top_k_weights_select_what_sorting_does(entries, share):
    values, eligible = (torch.tensor(column) for column in zip(*entries, strict=True))
    k = int(share * eligible.sum())
    weights = top_k_weights(values, eligible, torch.tensor(k))
    assert weights.sum().item() == pytest.approx(k, rel=1e-5)
    assert (weights * values).sum().item() == pytest.approx(
        values[eligible].topk(k).values.sum().item(), rel=1e-5
    )


@pytest.mark.parametrize('positive_share', [0.02, 0.5])
@pytest.mark.parametrize('options', [{}, dict(negative_ratio=1.5)])
def test_equals_mmocrs_balanced_loss(positive_share, options):
    logits = torch.randn(2, 40, 50, requires_grad=True)
    target, mask = ((torch.rand(2, 40, 50) < share).float() for share in (positive_share, 0.9))
    expected = build('MaskedBalancedBCEWithLogitsLoss', **options)(logits, target, mask)
    actual = balanced_bce(logits, target, mask, **options)
    torch.testing.assert_close(actual, expected)
    torch.testing.assert_close(*(torch.autograd.grad(loss, logits) for loss in (actual, expected)))


def test_without_text_the_given_number_of_negatives_counts():
    logits = torch.tensor([3.0, 1.0, -5.0, -5.0])
    loss = balanced_bce(logits, torch.zeros(4), torch.ones(4), fallback_negative_num=2)
    torch.testing.assert_close(loss, torch.nn.functional.softplus(logits[:2]).mean())
