"""Bootstrap intervals that resample whole groups, such as sentences or expression types."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from phraseme.evaluation.identification import Counts

Rows = NDArray[np.intp]


class Estimate(NamedTuple):
    """A value with its 95% percentile interval."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        return f"{self.value:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"

    def times(self, factor: float) -> "Estimate":
        return Estimate(*(factor * part for part in self))


def bootstrap(
    statistic: Callable[[Rows], float], groups: Sequence[Hashable], samples: int = 1000, seed: int = 0
) -> Estimate:
    """`statistic` takes row numbers, and `groups` names the group of each row."""
    numbers: dict[Hashable, int] = {}
    group_of = np.array([numbers.setdefault(group, len(numbers)) for group in groups], dtype=np.intp)
    rows, chance = np.arange(len(groups)), np.random.default_rng(seed)
    values = []
    for _ in range(samples if numbers else 0):
        drawn = np.bincount(chance.integers(len(numbers), size=len(numbers)), minlength=len(numbers))
        values.append(statistic(np.repeat(rows, drawn[group_of])))
    finite = [value for value in values if np.isfinite(value)]
    if not finite:
        return Estimate(np.nan, np.nan, np.nan)
    low, high = np.percentile(finite, [2.5, 97.5])
    return Estimate(float(statistic(rows)), float(low), float(high))


def mean_estimate(values: ArrayLike, groups: Sequence[Hashable]) -> Estimate:
    array = np.asarray(values, dtype=float)
    return bootstrap(lambda rows: float(array[rows].mean()), groups)


def f1_estimate(by_sentence: Sequence[Counts], samples: int = 1000, seed: int = 0) -> Estimate:
    counts = np.array(by_sentence)
    return bootstrap(lambda rows: Counts(*counts[rows].sum(0)).f1, range(len(counts)), samples, seed)


def student(freedom: int) -> float:
    """The 97.5th percentile of Student's t: exact for 1 and 2 degrees of freedom, then Fisher's series, within 0.2%."""
    series = (1.95996, 2.37227, 2.8225, 2.55585, 1.58953)
    return {1: 12.7062, 2: 4.30265}.get(freedom) or sum(term / freedom**power for power, term in enumerate(series))
