"""Finding our components in a model, however it is wrapped."""

from typing import Any

from torch import nn


def components_with(model: nn.Module, attribute: str) -> list[Any]:
    return [module for module in model.modules() if hasattr(module, attribute)]
