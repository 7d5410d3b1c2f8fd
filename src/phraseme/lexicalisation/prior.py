"""A small network that guesses whether each of two dictionaries lists a candidate, learnt from many such lookups."""

import random
from collections.abc import Mapping
from statistics import fmean

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from phraseme.engine.layers import ByteDropout
from phraseme.engine.training import Schedule, fit
from phraseme.evaluation.classification import auc
from phraseme.lexicalisation.evidence import FEATURES, Evidence, Matrix
from phraseme.streams import chunks

# Apart, because Webster of 1934 lists many plain phrases that Moby does not.
RESEMBLANCES = ("resemblance_moby", "resemblance_webster")
_HIDDEN, _BATCH = 256, 256
_VECTOR_SCALE = 10.0  # unit vectors have small entries beside standardised features


class Prior(nn.Module):
    centre: Tensor
    spread: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(len(FEATURES)))
        self.register_buffer("spread", torch.ones(len(FEATURES)))
        self.of_features = nn.Linear(2 * len(FEATURES), _HIDDEN)
        self.of_vectors = nn.Sequential(ByteDropout(0.3), nn.Linear(width, _HIDDEN))
        self.verdict = nn.Sequential(nn.GELU(), ByteDropout(0.3), nn.Linear(_HIDDEN, len(RESEMBLANCES)))

    @classmethod
    def from_weights(cls, weights: Mapping[str, Tensor]) -> "Prior":
        prior = cls(weights["of_vectors.1.weight"].shape[1])
        prior.load_state_dict(weights)
        return prior.eval()

    def forward(self, features: Tensor, vectors: Tensor) -> Tensor:
        known = torch.cat([((features - self.centre) / self.spread).nan_to_num().clamp(-5, 5), features.isnan()], 1)
        logits: Tensor = self.verdict(self.of_features(known) + self.of_vectors(vectors * _VECTOR_SCALE))
        return logits.float()

    def logits(self, evidence: Evidence) -> Matrix:
        with torch.no_grad():
            return np.asarray(self(*map(torch.from_numpy, evidence)).numpy())


def fit_prior(
    evidence: Evidence, listed: NDArray[np.bool_], held_out: NDArray[np.bool_], seed: int
) -> tuple[Prior, float]:
    """The network of the best epoch, and its mean AUC on the held-out rows. `listed` has a column for each list."""
    torch.manual_seed(seed)
    prior = Prior(evidence.vectors.shape[1])
    prior.centre.copy_(torch.from_numpy(np.nanmean(evidence.features, 0)))
    prior.spread.copy_(torch.from_numpy(np.nanstd(evidence.features, 0) + 1e-6))
    features, vectors = map(torch.from_numpy, evidence)
    targets, rows = torch.from_numpy(listed).float(), np.flatnonzero(~held_out).tolist()
    development = Evidence(*(part[held_out] for part in evidence))

    def batches(chance: random.Random) -> list[list[int]]:
        return list(chunks(chance.sample(rows, len(rows)), _BATCH))

    def loss(batch: list[int]) -> Tensor:
        return nn.functional.binary_cross_entropy_with_logits(prior(features[batch], vectors[batch]), targets[batch])

    def evaluate() -> float:
        return fmean(map(auc, listed[held_out].T, prior.logits(development).T))

    return prior, max(fit(prior, batches, loss, Schedule(8, 1e-3, seed, weight_decay=0.1, patience=3), evaluate))
