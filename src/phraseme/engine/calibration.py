"""Turning a model's scores into probabilities that hold on held-out data."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


def sigmoid(logits: ArrayLike) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(np.asarray(logits, dtype=float) / 2))


def logit(probabilities: ArrayLike) -> Floats:
    clipped = np.clip(np.asarray(probabilities, dtype=float), 1e-6, 1 - 1e-6)
    return np.asarray(np.log(clipped / (1 - clipped)))


def fit_logistic(features: ArrayLike, labels: ArrayLike, penalty: float | Floats, prior: ArrayLike = 0.0) -> Floats:
    """Weights, the intercept last, of a logistic regression that is drawn towards `prior`."""
    targets = np.asarray(labels, dtype=float)
    design = np.column_stack([np.asarray(features, dtype=float), np.ones(len(targets))])
    centre = np.zeros(design.shape[1]) + np.asarray(prior)
    weights: Floats = np.zeros_like(centre)
    for _ in range(100):
        predicted = sigmoid(design @ weights)
        gradient = design.T @ (predicted - targets) + penalty * (weights - centre)
        curvature = (design.T * predicted * (1 - predicted)) @ design + penalty * np.eye(len(weights))
        step = np.linalg.solve(curvature, gradient)
        weights -= step / max(1.0, np.abs(step).max())
        if np.abs(step).max() < 1e-7:
            break
    return weights


def fit_calibration(logits: ArrayLike, labels: ArrayLike) -> list[float]:
    """Platt's scale and shift. Few labels leave the scores nearly as they are."""
    return [float(value) for value in fit_logistic(logits, labels, penalty=1.0, prior=[1.0, 0.0])]


def calibrated(logits: ArrayLike, calibration: Sequence[float]) -> Floats:
    return sigmoid(np.asarray(logits, dtype=float) * calibration[0] + calibration[1])
