"""Measures of yes-or-no decisions and of probabilities."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Confusion(NamedTuple):
    true_positives: float
    false_positives: float
    false_negatives: float
    true_negatives: float

    @classmethod
    def of(cls, labels: ArrayLike, decisions: ArrayLike) -> "Confusion":
        real, said = np.asarray(labels, dtype=bool), np.asarray(decisions, dtype=bool)
        return cls(*(int(cell.sum()) for cell in (real & said, ~real & said, real & ~said, ~real & ~said)))

    @property
    def flipped(self) -> "Confusion":
        """The same decisions, with the other class as the positive one."""
        return Confusion(*reversed(self))

    @property
    def precision(self) -> float:
        return _share(self.true_positives, self.false_positives)

    @property
    def recall(self) -> float:
        return _share(self.true_positives, self.false_negatives)

    @property
    def f1(self) -> float:
        return _share(2 * self.true_positives, self.false_positives + self.false_negatives)

    @property
    def accuracy(self) -> float:
        return _share(self.true_positives + self.true_negatives, self.false_positives + self.false_negatives)


def _share(part: float, rest: float) -> float:
    return part / (part + rest) if part else 0.0


def macro_f1(labels: ArrayLike, decisions: ArrayLike) -> float:
    confusion = Confusion.of(labels, decisions)
    return (confusion.f1 + confusion.flipped.f1) / 2


def auc(labels: ArrayLike, scores: ArrayLike) -> float:
    """The chance that a positive outscores a negative, ties counting half."""
    real, values = np.asarray(labels, dtype=bool), np.asarray(scores, dtype=float)
    negatives = np.sort(values[~real])
    if not len(negatives) or not real.any():
        return float("nan")
    beaten = np.searchsorted(negatives, values[real], "left") + np.searchsorted(negatives, values[real], "right")
    return float(beaten.mean() / (2 * len(negatives)))


def calibration_error(labels: ArrayLike, probabilities: ArrayLike, bins: int = 10) -> float:
    """The expected gap between a probability and how often it comes true, over bins of equal width."""
    real, said = np.asarray(labels, dtype=float), np.asarray(probabilities, dtype=float)
    gaps = np.bincount(np.minimum((said * bins).astype(int), bins - 1), weights=real - said)
    return float(np.abs(gaps).sum() / len(real))
