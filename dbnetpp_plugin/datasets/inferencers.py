"""MMOCR's inferencers build the test pipeline without its data set, which holds the test size."""

from collections.abc import Callable
from typing import Any

from wrapt import patch_function_wrapper

from .named_settings import complete_pipeline


@patch_function_wrapper(
    'mmocr.apis.inferencers.base_mmocr_inferencer', 'BaseMMOCRInferencer._init_pipeline'
)
def _complete(build: Callable[..., Any], _: Any, args: tuple, kwargs: dict[str, Any]) -> Any:
    dataset = (args[0] if args else kwargs['cfg']).test_dataloader.dataset
    if dataset.get('type') == 'TextDetDataset':
        dataset.pipeline = complete_pipeline(dataset.pipeline, dataset)
    return build(*args, **kwargs)
