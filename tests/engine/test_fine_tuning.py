import os
import re
import shlex

import pytest
from helpers import ENV, REPOSITORY, log_of, printed, run, train, write_labels
from mmengine import Config
from PIL import Image

from dbnetpp_plugin import TextDetector, bundled, cli
from dbnetpp_plugin.compat.safe_load import load_safely
from dbnetpp_plugin.preparation.pipeline import prepare
from dbnetpp_plugin.preparation.survey import survey


def labelled(folder, size=(300, 120), font_size=20, text='total'):
    folder.mkdir()
    for number in range(4):
        words = [(text, 20 + 9 * number, 2 * font_size), ('2048', 30, 4 * font_size + number)]
        pixels, boxes = printed(size, words, font_size)
        Image.fromarray(pixels).save(folder / f'{number}.png')
        rows = [','.join(map(str, box.ravel().round().astype(int))) for box in boxes]
        (folder / f'{number}.txt').write_text(f'{rows[0]},{text} {number}\n{rows[1]},n{number}\n')
    return folder


@pytest.mark.slow
def test_the_printed_commands_fine_tune_offline_and_detect(tmp_path, capsys, monkeypatch):
    source, out = labelled(tmp_path / '我的 照片'), tmp_path / "it's {{ fileDirname }} 数据"
    cli.main(['prepare', str(source), '--out', str(out), '--val', '0.25'])
    command = shlex.split(capsys.readouterr().out.splitlines()[-1])
    monkeypatch.setitem(ENV, 'HF_HUB_OFFLINE', '1')
    monkeypatch.setitem(ENV, 'HF_HOME', os.fspath(tmp_path / 'empty'))
    log = run(*command, '--cfg-options', 'train_cfg.crops=32', cwd=tmp_path)
    assert re.search(r'F was [\d.]+ before training and is [\d.]+ after', log)
    model = shlex.split(re.search('dbnetpp detect IMAGES.*', log)[0])[-1]
    assert 'dbnetpp export' in log and len(TextDetector(tmp_path / model)(source / '0.png')) == 2


@pytest.mark.slow
def test_weights_that_got_worse_are_not_kept(tmp_path):
    config = Config.fromfile(prepare(labelled(tmp_path / 'in'), tmp_path / 'out', val=0.25).config)
    ruinous = dict(optim_wrapper=dict(optimizer=dict(lr=2), dtype='float32'), train_cfg__crops=8)
    runner = train(config, work_dir=str(tmp_path), train_dataloader__batch_size=2, **ruinous)
    assert 'Kept the first weights' in log_of(runner) and runner.iter == 4
    kept, first = (load_safely(p)['state_dict'] for p in (tmp_path / 'best.pth', bundled.WEIGHTS))
    assert all(kept[name].equal(first[name]) for name in first)


@pytest.mark.parametrize(
    ('texts', 'length', 'are_lines'),
    [('word{}', 60, False), ('two words{}', 60, True), ('text', 60, False), ('text', 300, True)],
)
def test_words_are_told_from_lines(texts, length, are_lines, tmp_path):
    box = [0, 0, length, 0, length, 20, 0, 20]
    instances = [dict(polygon=box, ignore=False, text=texts.format(n)) for n in range(30)]
    write_labels(tmp_path, [dict(width=400, height=300, instances=instances)])
    found = survey(tmp_path / 'textdet_train.json')
    assert (found.are_lines, found.height) == (are_lines, pytest.approx(20))


def test_scales_follow_the_text_and_the_large_recipes_are_a_choice(tmp_path):
    source = labelled(tmp_path / 'in', (1500, 640), font_size=100)
    config = Config.fromfile(prepare(source, tmp_path / 'out', val=0.25).config)
    assert config.load_from == 'dbnetpp://bundled'
    assert config.test_dataloader.dataset.resize.short_side == pytest.approx(640 / 4, abs=40)
    for model, depth in (('r18', 18), ('r50', 50)):
        config = Config.fromfile(prepare(source, tmp_path / 'out', model=model).config)
        assert (config.model.backbone.depth, config.load_from) == (depth, None)


@pytest.mark.slow
def test_two_sets_join_as_the_docs_show(data_root, tmp_path):
    path = prepare(labelled(tmp_path / 'in'), tmp_path / 'out').config
    code = re.search(r'(?s)```python\n(.*?)```', (REPOSITORY / 'docs/finetuning.md').read_text())[1]
    path.write_text(path.read_text() + code.replace("'data/other'", repr(str(data_root))))
    short = dict(train_cfg__crops=8, train_dataloader__batch_size=2)
    runner = train(Config.fromfile(path), work_dir=str(tmp_path), **short)
    assert len(runner.train_dataloader.dataset) == 4 + 8 and 'not scored' in log_of(runner)
