"""A small network that guesses whether dictionaries list a candidate, learnt from lookups and model labels."""

import random
from collections.abc import Mapping
from statistics import fmean

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from phraseme.engine.calibration import fit_logistic
from phraseme.engine.layers import ByteDropout
from phraseme.engine.training import Schedule, fit
from phraseme.evaluation.classification import auc
from phraseme.lexicalisation.evidence import FEATURES, Evidence, Matrix
from phraseme.streams import chunks

# Apart, because Webster of 1934 lists many plain phrases that Moby does not, and both lack recent terms.
RESEMBLANCES = ("resemblance_moby", "resemblance_webster", "resemblance_current")
_LISTS, _HIDDEN, _BATCH = 2, 256, 256
# Beside standardised features: unit vectors have small entries, and there are many states.
_VECTOR_SCALE, _STATE_SCALE = 10.0, 0.3
_CURRENT_PENALTY = 160.0  # each labelled sense is there twice


class Prior(nn.Module):
    centre: Tensor
    spread: Tensor

    def __init__(self, vectors: int, states: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(len(FEATURES) + states))
        self.register_buffer("spread", torch.ones(len(FEATURES) + states))
        self.of_features = nn.Linear(2 * len(FEATURES), _HIDDEN)
        self.of_vectors = nn.Sequential(ByteDropout(0.3), nn.Linear(vectors + states, _HIDDEN))
        self.verdict = nn.Sequential(nn.GELU(), ByteDropout(0.3), nn.Linear(_HIDDEN, _LISTS))
        self.current = nn.Linear(2 * len(FEATURES) + states + _LISTS, 1).requires_grad_(False)

    @classmethod
    def from_weights(cls, weights: Mapping[str, Tensor]) -> "Prior":
        states = len(weights["centre"]) - len(FEATURES)
        prior = cls(weights["of_vectors.1.weight"].shape[1] - states, states)
        prior.load_state_dict(weights)
        return prior.eval()

    def forward(self, features: Tensor, vectors: Tensor, states: Tensor) -> tuple[Tensor, Tensor]:
        """The logit of each list, and all that `current` reads."""
        standard = ((torch.cat([features, states], 1) - self.centre) / self.spread).nan_to_num().clamp(-5, 5)
        known = torch.cat([standard[:, : len(FEATURES)], features.isnan()], 1)
        states = standard[:, len(FEATURES) :] * _STATE_SCALE
        hidden = self.of_features(known) + self.of_vectors(torch.cat([vectors * _VECTOR_SCALE, states], 1))
        listed = self.verdict(hidden).float()
        return listed, torch.cat([known, states, listed], 1)

    def logits(self, evidence: Evidence) -> Matrix:
        """A column for each of RESEMBLANCES."""
        with torch.no_grad():
            listed, summary = self(*map(torch.from_numpy, evidence))
            return np.asarray(torch.cat([listed, self.current(summary)], 1).numpy())


def fit_prior(
    evidence: Evidence, listed: NDArray[np.bool_], current: NDArray[np.float64], seed: int
) -> tuple[Prior, float]:
    """The network, and its mean AUC on the lists for the rows that have a `current` label.

    `listed` has a column for each list. `current` is NaN for most rows. The others are kept from the network, so that
    they can choose its epoch, and show how far its guesses hold on entries that it has not seen.
    """
    torch.manual_seed(seed)
    prior, held_out = Prior(evidence.vectors.shape[1], evidence.states.shape[1]), ~np.isnan(current)
    measures = np.hstack([evidence.features, evidence.states])
    prior.centre.copy_(torch.from_numpy(np.nanmean(measures, 0)))
    prior.spread.copy_(torch.from_numpy(np.nanstd(measures, 0) + 1e-6))
    inputs, targets = [torch.from_numpy(part) for part in evidence], torch.from_numpy(listed).float()
    rows, development = np.flatnonzero(~held_out).tolist(), Evidence(*(part[held_out] for part in evidence))

    def batches(chance: random.Random) -> list[list[int]]:
        return list(chunks(chance.sample(rows, len(rows)), _BATCH))

    def loss(batch: list[int]) -> Tensor:
        logits, _ = prior(*(part[batch] for part in inputs))
        return nn.functional.binary_cross_entropy_with_logits(logits, targets[batch])

    def evaluate() -> float:
        return fmean(map(auc, listed[held_out].T, prior.logits(development).T[:_LISTS]))

    scores = fit(prior, batches, loss, Schedule(8, 1e-3, seed, weight_decay=0.1, patience=3), evaluate)
    with torch.no_grad():
        _, summary = prior(*map(torch.from_numpy, development))
        weights = torch.from_numpy(fit_logistic(summary.numpy(), current[held_out], _CURRENT_PENALTY))
        prior.current.load_state_dict({"weight": weights[None, :-1], "bias": weights[-1:]})
    return prior, max(scores)
