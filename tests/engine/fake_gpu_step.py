"""The process of test_fake_gpu.py: a step on CUDA tensors with types and strides, but no values."""

import json
import sys

import torch
from mmengine import Config, DefaultScope
from mmengine.optim import build_optim_wrapper
from mmocr.registry import MODELS
from torch._prims_common import suggest_memory_format
from torch._subclasses import FakeTensorMode


def pretend_to_have(capability):
    from dbnetpp_plugin.ops import sampling, sampling_triton

    sampling.checked_triton_sampler = lambda *_: sampling_triton.sample_triton
    torch.cuda.is_available = torch.cuda.is_bf16_supported = lambda **_: True
    torch.cuda.get_device_capability = lambda *_: capability
    FakeTensorMode.avoid_device_init = True
    torch.Tensor.backward = backward
    # cuDNN keeps its input's layout.
    torch._C._conv_determine_backend_memory_format = lambda x, *_: suggest_memory_format(x)


@torch.no_grad()
def backward(loss):
    """Autograd's own engine asks the driver for streams, so this calls its nodes, newest first."""
    pending = {loss.grad_fn: {0: torch.ones_like(loss)}}
    while pending:
        node = max(pending, key=lambda n: -1 if hasattr(n, 'variable') else n._sequence_nr())
        received = pending.pop(node)
        if hasattr(node, 'variable'):
            node.variable.grad = received[0]
            continue
        results = getattr(node, 'apply', node)(*map(received.get, range(len(node._input_metadata))))
        results = results if isinstance(results, tuple) else (results,)
        for (source, index), gradient in zip(node.next_functions, results, strict=False):
            if source is not None and gradient is not None:
                wanted = source._input_metadata[index]
                gradient = gradient.sum_to_size(wanted.shape).to(wanted.dtype)
                pending.setdefault(source, {})[index] = gradient


if __name__ == '__main__':
    config = Config.fromfile(sys.argv[1])
    DefaultScope.get_instance('mmocr', scope_name='mmocr')
    model, features = MODELS.build(config.model), []
    model.backbone.register_forward_hook(lambda _, __, levels: features.extend(levels))
    model.neck.register_forward_hook(lambda _, __, fused: features.append(fused))
    pretend_to_have((9, 0))
    # Reading a value of a fake tensor, which would wait for the device, raises an error.
    with FakeTensorMode(allow_non_fake_inputs=True):
        torch.nn.Module._apply(model, lambda tensor: torch.empty_like(tensor, device='cuda'))
        wrapper = build_optim_wrapper(model, config.optim_wrapper)
        images = torch.empty(2, 3, 64, 64, device='cuda')
        labels = torch.empty(5, 2, 64, 64, dtype=torch.uint8, device='cuda')
        with wrapper.optim_context(model):
            losses = model.tensor_loss(images, labels)
        wrapper.update_params(sum(losses.values()))
    report = dict(
        features=list({str(level.dtype) for level in features}),
        channels_last=[level.stride(1) == 1 for level in features],
        losses=list({str(loss.dtype) for loss in losses.values()}),
        not_updated=sum(each not in wrapper.optimizer.state for each in model.parameters()),
    )
    print(json.dumps(report))
