"""The config that a checkpoint stores, read as data and never run."""

import ast
import warnings
from typing import Any

import numpy as np

from ..config_search import configs_of_type
from ..images.resizing import Scaling

_SECTIONS = ('model', 'test_dataloader', 'test_evaluator', 'max_zoom')
# Each of MMOCR's names that is allowed, and what is built for it.
_MMOCR_TYPES = {
    'DBNet': 'DBPlusNet',
    'TextDetDataPreprocessor': 'DBPlusDataPreprocessor',
    'ResNet': 'DeformableResNet',
    'DCNv2': 'FastDCNv2',
    'FPNC': 'ASFNeck',
    'DBHead': 'DBPlusHead',
    'DBPostprocessor': 'DBPlusPostprocessor',
    'SyncBN': 'BN',
}
_TYPES = {*_MMOCR_TYPES.values(), 'CLIPResNet', 'TimmBackbone', 'BN2d', 'GN', 'Conv', 'Conv2d'}
# These fetch files or import modules.
_DROPPED = ('init_cfg', 'pretrained', '_scope_')


class _DictCalls(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if getattr(node.func, 'id', None) != 'dict' or len(node.args) > 1:
            return node
        keys: list[ast.expr | None] = [ast.Constant(keyword.arg) for keyword in node.keywords]
        # MMEngine writes dict({...}) where a key is no identifier.
        return node.args[0] if node.args else ast.Dict(keys, [k.value for k in node.keywords])


def read_sections(text: str) -> dict[str, Any]:
    """The parts that inference needs. Every other statement is passed over."""
    sections = {}
    for statement in ast.parse(text).body:
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if name in _SECTIONS:
                try:
                    sections[name] = ast.literal_eval(_DictCalls().visit(value))
                except ValueError:
                    raise ValueError(f'its config computes `{name}`, and is not run') from None
    if not isinstance(sections.get('model'), dict):
        raise ValueError('its config has no model')
    return sections


def stated_scaling(sections: dict[str, Any], name: str) -> Scaling:
    """For a checkpoint without a `ModelInfo`: MMOCR's, and those of the first format."""
    resize = next(configs_of_type(sections.get('test_dataloader'), 'Resize'), {})
    if not resize.get('scale'):
        warnings.warn(
            f'{name} states no test size, so the short side is {Scaling.short_side}. '
            'Set it with --short-side, or name the config with --config.',
            stacklevel=2,
        )
    sides = np.ravel(resize.get('scale') or (Scaling.long_side, Scaling.short_side)).tolist()
    return Scaling(min(sides), max(sides), sections.get('max_zoom', Scaling.max_scale), 'large')


def model_to_build(model: dict[str, Any], trusted: bool) -> dict[str, Any]:
    """Our classes in place of MMOCR's, and no loss. Unless it is `trusted`, only known types."""
    head = dict(model.get('det_head') or {})
    loss = head.pop('module_loss', None) or {}
    is_mmocrs = _name(head) == 'DBHead'
    decoding = head.get('postprocessor') or dict(
        type='DBPostprocessor' if is_mmocrs else 'DBPlusPostprocessor', text_repr_type='quad'
    )
    if _name(decoding) == 'DBPostprocessor':
        # The dilation that its scores were measured with.
        decoding = {'unclip_ratio': 1.5, **decoding}
    if 'shrink_ratio' in loss:
        decoding = {'shrink_ratio': loss['shrink_ratio'], **decoding}
    allowed = _allowed({**model, 'det_head': {**head, 'postprocessor': decoding}}, trusted)
    allowed['det_head']['module_loss'] = None
    if _name(model['backbone']) == 'ResNet':
        # mmdet's own default, which ours departs from.
        allowed['backbone'].setdefault('stage_with_dcn', (False,) * 4)
    return allowed


def _name(config: dict[str, Any]) -> str:
    """Without its scope or module, which the registry would import."""
    return str(config.get('type')).rpartition('.')[2]


def _allowed(value: Any, trusted: bool) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(_allowed(part, trusted) for part in value)
    if not isinstance(value, dict):
        return value
    config = {key: _allowed(part, trusted) for key, part in value.items() if key not in _DROPPED}
    if 'type' in config and (kind := _MMOCR_TYPES.get(_name(config), _name(config))) in _TYPES:
        config['type'] = kind
    elif 'type' in config and not trusted:
        raise ValueError(
            f'its config asks for {value["type"]!r}, which is not a known part of DBNet. '
            'If the config is your own, name its file with --config'
        )
    return config
