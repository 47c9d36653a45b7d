import json

import numpy as np
import pytest
import torch
from helpers import box, build, iou, log_of, runner_for, sample_with, train
from label_files import QUAD, coco, labelme, points, prepared
from mmengine import Config
from mmengine.structures import InstanceData
from mmocr.registry import METRICS
from PIL import Image

from dbnetpp_plugin import TextDetector, cli
from dbnetpp_plugin.formats.mmocr_json import metainfo_for
from dbnetpp_plugin.preparation.pipeline import prepare

HEADLINE, CAPTION, APART = box(10, 10, 180, 70), box(40, 35, 70, 20), box(20, 120, 90, 24)


def labelled(polygons, labels, ignored=None):
    sample = sample_with(polygons, (160, 200), ignored)
    sample.gt_instances.labels = torch.tensor(labels)
    return sample


@pytest.mark.parametrize(
    ('layout', 'expected'),
    [
        (dict(nesting_levels=2), [(0, 0), (1, 0), (0, 0)]),
        (dict(num_classes=2), [(0, 1), (0, 0), (0, 0)]),
        (dict(num_classes=2, nesting_levels=2), [(0, 1), (1, 0), (0, 0)]),
    ],
)
def test_targets_decode_to_each_text_with_its_level_and_class(layout, expected):
    sample = labelled([HEADLINE, CAPTION, APART], [1, 0, 0])
    targets = build('DBPlusLoss', **layout).get_targets([sample])
    assert {target.shape for target in targets} == {(1, 2 ** len(layout), 160, 200)}
    found = build('DBPlusPostprocessor', **layout)(targets[0], [sample])[0].pred_instances
    assert len(found) == 3
    for polygon, level_and_label in zip([HEADLINE, CAPTION, APART], expected, strict=True):
        (match,) = [i for i in range(3) if iou(found.polygons[i], polygon) > 0.8]
        assert (found.levels[match], found.labels[match]) == level_and_label


def test_dont_care_masks_every_map_and_a_slight_overlap_is_no_nesting():
    sample = labelled([HEADLINE, box(150, 70, 45, 30), APART], [0] * 3, [False, False, True])
    kernels, masks, *_ = build('DBPlusLoss', nesting_levels=2).get_targets([sample])
    assert not kernels[0, 1].any() and not masks[0, :, 130, 50].any()


def test_text_on_two_maps_is_found_once():
    maps = torch.zeros(1, 2, 100, 100)
    maps[0, :, 40:50, 20:80] = torch.tensor([0.6, 0.8])[:, None, None]
    decoded = build('DBPlusPostprocessor', num_classes=2)(maps, [sample_with([])])
    assert decoded[0].pred_instances.labels.tolist() == [1]


@pytest.mark.parametrize(
    ('options', 'message'),
    [
        (dict(num_classes=2, module_loss=dict(type='DBPlusLoss', num_classes=3)), 'num_classes=3'),
        (dict(postprocessor=dict(type='DBPlusPostprocessor', nesting_levels=2)), 'levels=1, but'),
        (dict(num_classes=2, module_loss=dict(type='DBModuleLoss')), 'takes one map'),
        (dict(nesting_levels=0), '1 or more'),
    ],
)
def test_settings_that_disagree_fail_when_the_model_is_built(options, message):
    with pytest.raises(ValueError, match=message):
        build('DBPlusHead', in_channels=16, **options)


def test_labels_that_disagree_are_errors(config):
    with pytest.raises(ValueError, match='Give both the same values'):
        config.train_dataloader.dataset.pipeline[-1].nesting_levels = 1
        runner_for(config, model__det_head__nesting_levels=2)
    loss = build('DBPlusLoss', num_classes=2)
    with pytest.raises(ValueError, match='with_label=True'):
        loss.get_targets([sample_with([CAPTION])])
    with pytest.raises(ValueError, match='bbox_label is 2'):
        loss.get_targets([labelled([CAPTION], [2])])


def test_groups_of_images_count_alike():
    samples = [labelled([HEADLINE], [0]), labelled([CAPTION], [0])]
    preds = [torch.rand(2, 160, 200) for _ in range(3)]
    alone = [build('DBPlusLoss')([p[i : i + 1] for p in preds], samples[i : i + 1]) for i in (0, 1)]
    for name, value in build('DBPlusLoss', images_a_term=1)(preds, samples).items():
        torch.testing.assert_close(value, (alone[0][name] + alone[1][name]) / 2)


def scored(sample, polygons, **fields):
    metric = METRICS.build(dict(type='TextDetMetric', nesting=True))
    metric.dataset_meta = metainfo_for(['body', 'title'])
    sample.pred_instances = InstanceData(
        polygons=polygons, scores=torch.ones(len(polygons)), **fields
    )
    metric.process(None, [sample.to_dict()])
    return {key.removeprefix('icdar/'): value for key, value in metric.evaluate(1).items()}


def test_the_metric_scores_each_class_and_inner_text():
    truth = [HEADLINE, CAPTION, APART]
    figures = scored(labelled(truth, [1, 0, 0]), truth, labels=torch.tensor([1, 0, 1]))
    assert figures['hmean'] == pytest.approx(2 / 3)
    assert (figures['body/recall'], figures['body/precision']) == (0.5, 1)
    assert (figures['title/recall'], figures['title/precision']) == (1, 0.5)
    assert (figures['inner/recall'], figures['outer/hmean']) == (1, 0.5)
    figures = scored(labelled(truth, [1, 0, 0]), [HEADLINE, APART])
    assert (figures['inner/recall'], figures['outer/hmean']) == (
        0,
        1,
    ) and 'body/hmean' not in figures


def shapes(*names):
    return labelme(*(dict(label=name, points=points(QUAD)) for name in names))


def paddle(*names):
    labels = [dict(transcription='a', points=points(QUAD), key_cls=name) for name in names]
    return f'a.jpg\t{json.dumps(labels)}\n'


COCO = coco(*(dict(bbox=[20, 30, 100, 30], category_id=i) for i in (9, 4))) | dict(
    categories=[dict(id=4, name='body'), dict(id=9, name='title')]
)


@pytest.mark.parametrize(
    'files',
    [
        {'a.json': shapes('title', 'body')},
        {'set.json': COCO},
        {'Label.txt': paddle('title', 'body')},
    ],
)
@pytest.mark.parametrize(
    ('classes', 'expected'), [([], [1, 0]), (['title', 'body'], [0, 1]), (None, [0, 0])]
)
def test_prepare_takes_classes(files, classes, expected, tmp_path):
    prepared(tmp_path, {'a.jpg': None, **files}, classes=classes)
    prepare(tmp_path / 'out' / 'textdet_train.json', tmp_path / 'again', classes=classes)
    for folder in ('out', 'again'):
        content = json.loads((tmp_path / folder / 'textdet_train.json').read_text())
        assert [text['bbox_label'] for text in content['data_list'][0]['instances']] == expected


@pytest.mark.parametrize(
    ('files', 'classes', 'message'),
    [
        ({'a.json': shapes('titel')}, ['title'], r"a\.json: the class 'titel'"),
        ({'Label.txt': paddle('None')}, [], r'Label\.txt: a label of a\.jpg has no class'),
        ({'a.json': shapes(*map(str, range(60)))}, [], 'look like transcriptions'),
        ({'a.json': shapes('a')}, ['a', 'a'], 'twice'),
    ],
)
def test_prepare_refuses_doubtful_classes(files, classes, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        prepared(tmp_path, {'a.jpg': None, **files}, classes=classes)


@pytest.mark.slow
def test_from_labelme_through_training_to_detect_and_onnx(page, tmp_path, capsys):
    prepared(
        tmp_path, {'a.jpg': None, 'a.json': shapes('正文', 'title')}, classes=['正文', 'title']
    )
    with pytest.raises(ValueError, match='the same --classes'):
        prepare(tmp_path / 'source', tmp_path / 'out', split='test')
    cli.main(
        [
            'prepare',
            str(tmp_path / 'source'),
            '--out',
            str(tmp_path / 'out'),
            '--split',
            'test',
            '--classes',
        ]
    )
    path = tmp_path / 'out' / 'dbnetpp_out.py'
    config = Config.fromfile(path)
    config.update(
        work_dir=str(tmp_path / 'work'), test_evaluator=dict(type='TextDetMetric', score_thr=0.6)
    )
    config.optim_wrapper.optimizer.lr = 0
    for loader in ('train', 'val', 'test'):
        config[f'{loader}_dataloader'].num_workers = 0
    with pytest.raises(ValueError, match='does not fit'):
        runner_for(config).test()
    log = log_of(train(config, train_cfg=dict(max_epochs=1, crops=4)))
    assert 'one map starts all 2' in log and 'icdar/title/hmean' in log

    cli.main(['export', str(tmp_path / 'work' / 'epoch_1.pth'), str(tmp_path / 'a.onnx')])
    Image.fromarray(page[0]).save(tmp_path / 'page.png')
    capsys.readouterr()
    outputs = [f'--{name}={tmp_path / name}' for name in ('draw', 'labelme', 'ppocrlabel')]
    cli.main(['detect', str(tmp_path / 'page.png'), '--model', str(tmp_path / 'a.onnx'), *outputs])
    record = json.loads(capsys.readouterr().out)
    assert len(record['labels']) == 8 and {*record['levels']} == {0}
    assert record['classes'] == [('正文', 'title')[label] for label in record['labels']]
    assert not np.array_equal(Image.open(record['draw']), page[0])
    assert TextDetector(tmp_path / 'a.onnx').info.classes == ('正文', 'title')
    for tool in ('labelme', 'ppocrlabel'):
        report = prepare(tmp_path / tool, tmp_path / f'{tool}_data', classes=[])
        assert {*report.classes} == {*record['classes']}
