"""Looking inside concatenated and repeated data sets."""

from typing import Any


def leaf_datasets(dataset: Any) -> list[Any]:
    if hasattr(dataset, 'datasets'):
        return [leaf for part in dataset.datasets for leaf in leaf_datasets(part)]
    return leaf_datasets(dataset.dataset) if hasattr(dataset, 'dataset') else [dataset]
