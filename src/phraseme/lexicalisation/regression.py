"""The judge's last step: a logistic regression, which gives calibrated verdicts that can be explained."""

import random
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phraseme.engine.calibration import Floats, fit_logistic, sigmoid

_PENALTIES = (3.0, 10.0, 30.0, 100.0)
_FOLDS = 5


class Regression(NamedTuple):
    centre: Floats
    scale: Floats
    weights: Floats  # the intercept last

    def contributions(self, inputs: Floats) -> Floats:
        """What each input adds to the log odds, against an average candidate. A missing one adds nothing."""
        return np.asarray(_standard(inputs, self.centre, self.scale) * self.weights[:-1])

    def probabilities(self, inputs: Floats) -> Floats:
        return sigmoid(self.contributions(inputs).sum(1) + self.weights[-1])


def _standard(inputs: Floats, centre: Floats, scale: Floats) -> Floats:
    return np.asarray(np.nan_to_num(inputs - centre) / scale)


def folds(groups: Sequence[Hashable], count: int, seed: int) -> list[NDArray[np.bool_]]:
    """The test rows of each fold. A group is never split."""
    distinct = list(dict.fromkeys(groups))
    random.Random(seed).shuffle(distinct)
    fold_of = {group: place % count for place, group in enumerate(distinct)}
    numbers = np.array([fold_of[group] for group in groups])
    return [numbers == fold for fold in range(min(count, len(distinct)))]


def fit_regression(
    inputs: Floats, trust: Floats, labels: NDArray[np.bool_], groups: Sequence[Hashable], seed: int
) -> Regression:
    """`trust` lets an input's weight grow that many times as easily. Cross-validation picks the penalty."""
    known = np.ma.masked_invalid(inputs)
    centre, spread = known.mean(0).filled(0.0), known.std(0).filled(0.0)
    scale = np.where(spread > 1e-6, spread, 1.0) / trust
    design = _standard(inputs, centre, scale)
    intercept_free = np.append(np.ones(len(centre)), 0.01)

    def fitted(rows: NDArray[np.bool_], penalty: float) -> Floats:
        return fit_logistic(design[rows], labels[rows], penalty * intercept_free)

    def log_loss(penalty: float) -> float:
        total = 0.0
        for test in folds(groups, _FOLDS, seed):
            weights = fitted(~test, penalty)
            logits = design[test] @ weights[:-1] + weights[-1]
            total += float((np.logaddexp(0, logits) - labels[test] * logits).sum())
        return total

    return Regression(centre, scale, fitted(np.ones(len(labels), dtype=bool), min(_PENALTIES, key=log_loss)))
