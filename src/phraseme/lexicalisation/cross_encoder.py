"""The paper's model: an encoder fine-tuned on the pair of a lemma and its description."""

import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from phraseme import progress
from phraseme.engine.calibration import Floats, sigmoid
from phraseme.engine.devices import choose_device, training_dtype
from phraseme.engine.encoder import Encoder, by_length
from phraseme.engine.training import Schedule, fit
from phraseme.lexicalisation.candidates import Candidate
from phraseme.streams import chunks

TOKENS, EPOCHS = 48, 4
# The defaults of sentence-transformers' CrossEncoder.fit, and the batch size of its examples.
_LEARNING_RATE, _BATCH = 2e-5, 16


class CrossEncoder(nn.Module):
    """As transformers builds a BERT classifier: the pooled first token, dropout, and one logit."""

    def __init__(self, name: str, seed: int, device: str | None = None) -> None:
        super().__init__()
        torch.manual_seed(seed)
        self._seed, self._device = seed, choose_device(device)
        self.encoder = Encoder.for_training(name, None, self._device)
        self.head = nn.Sequential(nn.Dropout(0.1), nn.Linear(self.encoder.width, 1))
        for weight in self.head.parameters():
            nn.init.normal_(weight, std=0.02 * (weight.ndim > 1))
        self.to(self._device)

    def lengths(self, candidates: Sequence[Candidate]) -> list[int]:
        """Of the descriptions alone, uncut."""
        return [len(self.encoder.tokenizer.encode(each.description).ids) for each in candidates]

    def _encode(self, candidates: Sequence[Candidate]) -> list[Any]:
        tokenizer = self.encoder.tokenizer
        tokenizer.enable_truncation(TOKENS)
        pairs: list[Any] = tokenizer.encode_batch([(each.expression, each.description) for each in candidates])
        tokenizer.no_truncation()
        return pairs

    def forward(self, pairs: Sequence[Any]) -> Tensor:
        output = self.encoder([pair.ids for pair in pairs], [pair.type_ids for pair in pairs])
        pooled = getattr(output, "pooler_output", None)
        logits: Tensor = self.head(output.last_hidden_state[:, 0] if pooled is None else pooled)
        return logits[:, 0].float()

    def learn(
        self,
        candidates: Sequence[Candidate],
        labels: Sequence[bool],
        warmup: float,
        evaluate: Callable[[], float] | None = None,
    ) -> list[float]:
        """`warmup` is a share of all steps. Returns what `evaluate` says after each epoch."""
        pairs, targets = self._encode(candidates), torch.tensor(labels, dtype=torch.float32, device=self._device)

        def batches(chance: random.Random) -> list[list[int]]:
            return list(chunks(chance.sample(range(len(pairs)), len(pairs)), _BATCH))

        def loss(batch: list[int]) -> Tensor:
            # The short and the long half apart give the same gradient with less padding.
            batch = sorted(batch, key=lambda index: len(pairs[index].ids))
            logits = torch.cat([self([pairs[index] for index in half]) for half in chunks(batch, _BATCH // 2 + 1)])
            return nn.functional.binary_cross_entropy_with_logits(logits, targets[batch])

        return fit(self, batches, loss, Schedule(EPOCHS, _LEARNING_RATE, self._seed, warmup), evaluate)

    def probabilities(self, candidates: Sequence[Candidate]) -> Floats:
        pairs, logits, dtype = self._encode(candidates), np.zeros(len(candidates)), training_dtype(self._device)
        self.eval()
        with torch.no_grad(), torch.autocast(self._device.type, dtype, enabled=dtype != torch.float32):
            for batch in progress.track(by_length([len(pair.ids) for pair in pairs], 1024), "Judging"):
                logits[batch] = self([pairs[index] for index in batch]).cpu().numpy()
        return sigmoid(logits)
