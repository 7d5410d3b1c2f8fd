"""From hidden states to surprisal, a slice of the vocabulary at a time, so that logits stay in cache."""

import math

import torch
from torch import Tensor

from phraseme.engine.layers import Dense

# What is known about a position, in nats: the columns of every prediction.
SURPRISAL, SPACE, NO_SPACE, ENTROPY = range(4)
_CPU_SLICE, _GPU_SLICE = 512, 16384


class SlicedVocabulary:
    """The output layer, sorted so that each slice holds only tokens that begin a word, or only others."""

    def __init__(self, weight: Tensor, bias: Tensor | None, begins_word: Tensor, dtype: torch.dtype) -> None:
        width = _CPU_SLICE if weight.device.type == "cpu" else _GPU_SLICE
        groups = [ids.flatten().split(width) for ids in (begins_word.nonzero(), (~begins_word).nonzero())]
        spaced, others = ([ids for ids in group if len(ids)] for group in groups)
        self._spaced_slices = len(spaced)
        self._dtype = dtype
        self._slice_of = torch.empty(len(weight), dtype=torch.long, device=weight.device)
        self._column_of = torch.empty_like(self._slice_of)
        self._slices = []
        # A softmax ignores what all logits share. Without it they are small, and lose less to rounding.
        # They are kept in bits because exp2 is three times as fast as exp.
        centre, to_bits = weight.mean(0), 1 / math.log(2)
        for number, ids in enumerate(spaced + others):
            self._slice_of[ids] = number
            self._column_of[ids] = torch.arange(len(ids), device=weight.device)
            shift = None if bias is None else bias[ids] * to_bits
            self._slices.append(Dense((weight[ids] - centre) * to_bits, shift, dtype))

    def predict(self, hidden: Tensor, nodes: Tensor, targets: Tensor, entropy: bool) -> Tensor:
        """A row for each pair of a node, which indexes `hidden`, and the token that follows it."""
        hidden = hidden.to(self._dtype)
        target_slices, order = self._slice_of[targets].sort()
        counts = target_slices.bincount(minlength=len(self._slices)).tolist()
        wanted = zip(nodes[order].split(counts), self._column_of[targets[order]].split(counts), strict=True)
        chosen, peaks, sums, moments = [], [], [], []
        for layer, (rows, columns) in zip(self._slices, wanted, strict=True):
            logits = layer(hidden)
            chosen.append(logits[rows, columns])
            peaks.append(logits.amax(1))
            logits -= peaks[-1][:, None]
            weights = logits.exp2() if entropy else logits.exp2_()
            sums.append(weights.sum(1))
            if entropy:
                moments.append((weights * logits).sum(1))
        peak, total = torch.stack(peaks) * math.log(2), torch.stack(sums)
        mass = peak + total.log()
        whole = mass.logsumexp(0)
        result = whole.new_full((len(nodes), 4), math.nan)
        result[order, SURPRISAL] = whole[nodes[order]] - torch.cat(chosen) * math.log(2)
        result[:, SPACE] = (whole - mass[: self._spaced_slices].logsumexp(0))[nodes]
        result[:, NO_SPACE] = (whole - mass[self._spaced_slices :].logsumexp(0))[nodes]
        if entropy:
            mean_logit = peak + torch.stack(moments) * math.log(2) / total
            result[:, ENTROPY] = ((mass - whole).exp() * (whole - mean_logit)).sum(0)[nodes]
        return result


def predict_from_logits(logits: Tensor, targets: Tensor, begins_word: Tensor) -> Tensor:
    """The same columns from whole logits, for models with more than a linear layer at their end."""
    log_p = logits.float().log_softmax(1)
    columns = [
        -log_p.gather(1, targets[:, None])[:, 0],
        -log_p[:, begins_word].logsumexp(1),
        -log_p[:, ~begins_word].logsumexp(1),
        torch.special.entr(log_p.exp()).sum(1),
    ]
    return torch.stack(columns, 1)
