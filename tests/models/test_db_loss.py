import pytest
import torch
import torch.nn.functional as F
from helpers import box, build, sample_with
from mmocr.registry import TRANSFORMS

PAPER = dict(weight_prob=1, loss_db=dict(type='MaskedBalancedBCELoss'))
FORMS = pytest.mark.parametrize('form', [{}, PAPER], ids=['MMOCR', 'paper'])


def maps(logits, threshold):
    return logits, threshold, (50 * (logits.sigmoid() - threshold)).sigmoid()


def samples():
    return [sample_with([box(10, 10, 60, 30), box(20, 60, 50, 20)], ignored=[False, True])] * 2


@pytest.mark.parametrize(
    'options', [{}, dict(weight_prob=2, weight_thr=3, thr_min=0.2, thr_max=0.8), PAPER]
)
def test_equals_mmocrs_loss_on_the_same_targets(options):
    ours, theirs = build('DBPlusLoss', **options), build('DBModuleLoss', **options)
    theirs.get_targets = ours.get_targets
    preds = maps(0.3 * torch.randn(2, 100, 100), 0.45 + 0.1 * torch.rand(2, 100, 100))
    torch.testing.assert_close(ours(preds, samples()), theirs(preds, samples()), rtol=1e-3, atol=0)
    border = ours.get_targets(samples())[2]
    assert border.min() == pytest.approx(theirs.thr_min)
    assert border.max() == pytest.approx(theirs.thr_max, abs=0.04)


@pytest.mark.parametrize('off', [dict(loss_thr=None), dict(weight_thr=0)])
def test_without_its_supervision_the_threshold_learns_through_b(off):
    threshold = torch.full((2, 100, 100), 0.5, requires_grad=True)
    losses = build('DBPlusLoss', **off)(maps(torch.randn(2, 100, 100), threshold), samples())
    sum(losses.values()).backward()
    assert losses.keys() == {'loss_prob', 'loss_db'}
    assert threshold.grad.any()


@FORMS
@pytest.mark.parametrize('size_balance', [0, 1])
def test_a_batch_without_text_punishes_false_alarms(size_balance, form):
    form = dict(form, size_balance=size_balance)
    quiet = torch.full((1, 100, 100), -6.0)
    alarm = quiet.clone()
    alarm[0, 40:50, 20:60] = 4
    loss = build('DBPlusLoss', **form)
    totals = [
        sum(loss(maps(logits, torch.full_like(quiet, 0.3)), [sample_with([])]).values())
        for logits in (quiet, alarm)
    ]
    assert totals[0] + 1 < totals[1] < torch.inf


@FORMS
@pytest.mark.parametrize('dtype', [torch.float16, torch.bfloat16])
def test_half_precision_is_finite_at_the_extremes(dtype, form):
    signs = torch.randn(2, 100, 100).sign()
    logits, threshold = (t.to(dtype).requires_grad_() for t in (30 * signs, F.relu(-signs)))
    with torch.autocast('cpu', dtype):
        total = sum(build('DBPlusLoss', **form)(maps(logits, threshold), samples()).values())
    total.backward()
    assert all(tensor.isfinite().all() for tensor in (total, logits.grad, threshold.grad))
    assert logits.grad.any()


@FORMS
def test_never_reads_a_value_on_the_host(form):
    form = dict(form, size_balance=0.5, gap_weight=3)
    # A tensor on the meta device has no values to read.
    logits = torch.empty(2, 100, 100, device='meta', requires_grad=True)
    sum(build('DBPlusLoss', **form)(maps(logits, logits.sigmoid()), samples()).values()).backward()
    assert logits.grad.shape == logits.shape


def test_padding_is_masked():
    batch = [sample_with([], (40, 60)), sample_with([], (50, 30))]
    _, mask, _, _ = build('DBPlusLoss').get_targets(batch)
    assert mask.shape == (2, 50, 60)
    assert mask.sum((1, 2)).tolist() == [40 * 60, 50 * 30]


def test_labels_from_the_workers_are_those_that_the_loss_draws():
    settings = dict(shrink_ratio=0.6, min_sidelength=3)
    transform = TRANSFORMS.build(dict(type='DBLabels', **settings))
    labelled = transform(dict(data_samples=samples()[0]))['data_samples']
    labelled.gt_instances = sample_with([]).gt_instances
    loss = build('DBPlusLoss', **settings)
    torch.testing.assert_close(loss.get_targets([labelled]), loss.get_targets(samples()[:1]))
    with pytest.raises(ValueError, match='Give both the same values'):
        build('DBPlusLoss').get_targets([labelled])


def test_mistakes_are_named():
    with pytest.raises(ValueError, match='after PackTextDetInputs'):
        TRANSFORMS.build(dict(type='DBLabels'))(dict(img=None))
    with pytest.raises(ValueError, match='labels are 100×100'):
        build('DBPlusLoss')(maps(torch.zeros(2, 25, 25), torch.zeros(2, 25, 25)), samples())
    with pytest.raises(ValueError, match='got 2 and 1'):
        build('DBPlusLoss', size_balance=2)
    with pytest.raises(ValueError, match="got 'mean'"):
        build('DBPlusLoss', loss_prob=dict(type='MaskedBalancedBCELoss', reduction='mean'))


def pull_on_pixels(polygons, **options):
    """The gradient of P's cross-entropy at a flat map, with every negative counted."""
    logits = torch.zeros(1, 200, 200, requires_grad=True)
    everything = dict(type='MaskedBalancedBCEWithLogitsLoss', negative_ratio=1e4)
    loss = build('DBPlusLoss', loss_prob=everything, **options)
    preds = maps(logits, torch.full_like(logits, 0.5))
    loss(preds, [sample_with(polygons, (200, 200))])['loss_prob'].backward()
    return logits.grad[0].abs()


@pytest.mark.parametrize(('size_balance', 'ratio'), [(0, 1), (0.5, 4), (1, 16)])
def test_the_pixels_of_a_small_word_weigh_more(size_balance, ratio):
    pull = pull_on_pixels([box(10, 10, 40, 20), box(20, 80, 160, 80)], size_balance=size_balance)
    assert pull[20, 30] / pull[120, 100] == pytest.approx(ratio, rel=0.01)


@pytest.mark.parametrize('side', [20, 120])
def test_text_of_any_one_size_weighs_as_the_background_does(side):
    pull = pull_on_pixels([box(10, 10, side, side)], size_balance=1)
    assert pull[10 + side // 2, 10 + side // 2] / pull[199, 199] == pytest.approx(1, rel=1e-3)


def test_the_gap_between_two_words_weighs_more():
    pull = pull_on_pixels([box(20, 50, 60, 30), box(86, 50, 60, 30)], gap_weight=3)
    gap, outer_end, kernel = pull[65, 83], pull[65, 17], pull[65, 50]
    assert (gap / kernel, outer_end / kernel) == pytest.approx((3, 1))


def test_a_term_that_takes_no_weights_is_left_as_it_is():
    preds = maps(torch.randn(1, 100, 100), torch.rand(1, 100, 100))
    batch = [sample_with([box(5, 5, 30, 12), box(10, 30, 80, 50)])]
    plain, weighted = (
        build('DBPlusLoss', loss_db=dict(type='MaskedBCELoss'), size_balance=balance)(preds, batch)
        for balance in (0, 1)
    )
    assert plain['loss_db'] == weighted['loss_db'] and plain['loss_thr'] != weighted['loss_thr']
