"""The tagger's network. Each word picks the previous member of its expression, or none."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from phraseme.engine.encoder import Encoder, padded
from phraseme.identification.windows import HINTS, REACH, Window

_WIDTH = 256


class Verdicts(NamedTuple):
    """Logits for each word of each window."""

    links: Tensor  # no link, then a link to the word 1, 2, ... back
    categories: Tensor
    idiomatic: Tensor  # an occurrence's logit is the mean over its members


class Network(nn.Module):
    def __init__(self, encoder: Encoder, categories: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.dropout = nn.Dropout(0.1)
        self.word = nn.Linear(encoder.width, 5 * _WIDTH)
        self.distance = nn.Parameter(torch.zeros(REACH, _WIDTH))
        self.hint = nn.Linear(HINTS, _WIDTH, bias=False)
        self.link = nn.Linear(_WIDTH, 1)
        self.no_link = nn.Linear(_WIDTH, 1)
        self.category = nn.Linear(encoder.width, max(categories, 1))
        self.idiomatic = nn.Linear(encoder.width, 1)

    def forward(self, windows: Sequence[Window]) -> Verdicts:
        states = self.encoder([window.tokens for window in windows]).last_hidden_state
        rows = torch.arange(len(windows))[:, None]
        firsts, lasts = padded([w.firsts for w in windows], 0), padded([w.lasts for w in windows], 0)
        words = self.dropout((states[rows, firsts] + states[rows, lasts]) / 2)
        hints = nn.utils.rnn.pad_sequence([torch.from_numpy(w.hints) for w in windows], batch_first=True)

        later, earlier, query, key, alone = self.word(words).chunk(5, -1)
        pairs = later[:, :, None] + _preceding(earlier) + query[:, :, None] * _preceding(key)
        links = self.link(nn.functional.gelu(pairs + self.distance + self.hint(hints.to(words.device))))[..., 0]
        before_start = torch.arange(words.shape[1])[:, None] <= torch.arange(REACH)
        links = links.float().masked_fill(before_start.to(words.device), -1e4)
        no_link = self.no_link(nn.functional.gelu(alone)).float()
        return Verdicts(
            torch.cat([no_link, links], -1),
            self.category(words).float(),
            self.idiomatic(words)[..., 0].float(),
        )


def _preceding(vectors: Tensor) -> Tensor:
    """For each word, the vectors of the words 1 to REACH back."""
    shifted = nn.functional.pad(vectors, (0, 0, REACH, 0))
    return torch.stack([shifted[:, REACH - back : -back] for back in range(1, REACH + 1)], 2)
