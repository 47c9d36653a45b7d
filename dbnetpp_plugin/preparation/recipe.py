"""What the config of a prepared data set says."""

from collections.abc import Collection
from pathlib import Path

from .survey import Survey, survey

# The base configs of each `--model`.
_BASES = dict(
    mobile=['_base_/finetune.py'],
    r18=['_base_/r18_dcnv2.py', '_base_/datasets/common.py'],
    r50=['_base_/r50_dcnv2.py', '_base_/datasets/common.py'],
)
# The text height in pixels that suits the bundled model, and the range that needs no scaling.
_TEXT_HEIGHT, _USUAL_HEIGHTS = 20, (14, 32)
# Fine-tuning shows each text this often, within these numbers of crops for a set of 40 images.
_SHOWINGS, _MIN_CROPS, _MAX_CROPS = 60, 1600, 2400
_CROP_SIDE = 256


def data_root_expression(out: Path) -> str:
    # MMEngine would expand {{ … }} even inside a string.
    path = repr(str(out)).replace('{', r'\x7b')
    return f"__import__('{__package__}.location', fromlist=['find_set']).find_set({path})"


def config_body(
    out: Path, splits: Collection[str], quads: bool, num_classes: int, model: str = 'mobile'
) -> str:
    """The splits' label files must be in `out` by now."""
    # MMEngine evaluates `_base_` on its own, so an import at the top would not reach it.
    bases = [f"    __import__('dbnetpp_plugin').config_path({base!r})," for base in _BASES[model]]
    lines = ['_base_ = [', *bases, ']', '', f'data_root = {data_root_expression(out)}']
    head: dict[str, object] = dict(num_classes=num_classes) if num_classes > 1 else {}
    postprocessor = dict(text_repr_type='quad') if quads else {}
    # Colour may be what tells two classes apart.
    crop: dict[str, object] = dict(max_hue=0) if num_classes > 1 else {}
    train: dict[str, object] = {}
    test: dict[str, object] = {}
    if model == 'mobile' and 'train' in splits and (found := survey(out / 'textdet_train.json')):
        crop |= _crop(found)
        test = dict(resize=_resize(found))
        lines.append(f'train_cfg = dict(crops={_crop_count(found)})')
        if num_classes > 1:
            head['lines'], train['imply_lines'] = False, False
        elif found.are_lines:
            lines.append('# The labels are lines or phrases, not single words.')
            train['unit'] = postprocessor['unit'] = 'line'
    lines.append(_loader('train', train | (dict(crop=crop) if crop else {})))
    if scored := [split for split in ('val', 'test') if split in splits]:
        lines.append(_loader('val', dict(ann_file=f'textdet_{scored[0]}.json')))
        lines.append(_loader('test', dict(ann_file=f'textdet_{scored[-1]}.json', **test)))
    else:
        lines += [f'{s}_dataloader = {s}_cfg = {s}_evaluator = None' for s in ('val', 'test')]
    if head := head | (dict(postprocessor=postprocessor) if postprocessor else {}):
        lines.append(f'model = {_source(dict(det_head=head))}')
    return '\n'.join(lines) + '\n'


def _resize(found: Survey) -> dict[str, object]:
    """If text grows with its image, as in photos of receipts, the short side is what to fix."""
    if found.follows_image:
        side = _scale(found.height) * found.short_side
        return dict(short_side=min(16_384, 32 * max(2, round(side / 32))), max_scale=4)
    return dict(short_side=16_384, max_scale=round(_scale(found.height), 2))


def _crop(found: Survey) -> dict[str, object]:
    resize = _resize(found)
    name, middle = ('zoom', _scale(found.height))
    if found.follows_image:
        name, middle = 'scale', resize['short_side'] / _CROP_SIDE  # type: ignore[operator]
    return {'size': _CROP_SIDE, name: (round(0.7 * middle, 2), round(1.35 * middle, 2))}


def _scale(height: float) -> float:
    return 1 if _USUAL_HEIGHTS[0] <= height <= _USUAL_HEIGHTS[1] else min(3, _TEXT_HEIGHT / height)


def _crop_count(found: Survey) -> int:
    """More images earn more time, but less than in proportion."""
    crops_per_image = max(1, found.area * _scale(found.height) ** 2 / _CROP_SIDE**2)
    limit = _MAX_CROPS * max(1, found.images / 40) ** 0.6
    return int(round(min(max(_MIN_CROPS, _SHOWINGS * found.images * crops_per_image), limit), -2))


def _loader(name: str, dataset: dict[str, object]) -> str:
    options = ''.join(f', {key}={_source(value)}' for key, value in dataset.items())
    return f'{name}_dataloader = dict(dataset=dict(data_root=data_root{options}))'


def _source(value: object) -> str:
    if not isinstance(value, dict):
        return repr(value)
    return f'dict({", ".join(f"{key}={_source(part)}" for key, part in value.items())})'
