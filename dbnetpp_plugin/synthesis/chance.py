"""Random choices that NumPy lacks, or makes slowly."""

import math
from collections.abc import Mapping, Sequence

import numpy as np


def one_of[T](rng: np.random.Generator, options: Sequence[T]) -> T:
    return options[int(rng.random() * len(options))]


def weighted[T](rng: np.random.Generator, weights: Mapping[T, float]) -> T:
    ends = np.cumsum(list(weights.values()))
    return list(weights)[np.searchsorted(ends, rng.random() * ends[-1], side='right')]


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return low * math.exp(rng.random() * math.log(high / low))
