"""Two ways to run a causal model, which give the same numbers: a fast one, and a plain one that fits all."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from phraseme.engine.attention import attend_in_blocks, attends_in_blocks, blocks_of
from phraseme.engine.layers import agree, speed_up
from phraseme.engine.memory import release_file_pages, return_freed_memory
from phraseme.engine.packing import Row, pack
from phraseme.engine.vocabulary import SlicedVocabulary, predict_from_logits
from phraseme.streams import chunks

_LONG_ROW, _SHORT_ROW = 768, 256  # products want many nodes, but whole-row attention grows with their square
_REDUCED_AT_ONCE = 400
_PLAIN_BATCH = 512
_LOCAL_ATTENTION = ("sliding_window", "window_size", "attention_chunk_size")


class Request(NamedTuple):
    """Tokens to read, and after which of them to predict which token."""

    tokens: list[int]
    positions: list[int]
    targets: list[int]


class PlainRoute:
    """The model's own forward pass, on batches of similar length."""

    name = "plain"

    def __init__(self, model: Any, begins_word: Tensor, dtype: torch.dtype) -> None:
        self._model = model.to(dtype)
        self._begins_word = begins_word

    def predict(self, requests: Sequence[Request], entropy: bool) -> Iterator[tuple[int, Tensor]]:
        device = self._begins_word.device
        order = sorted(range(len(requests)), key=lambda index: -len(requests[index].tokens))
        while order:
            width = len(requests[order[0]].tokens)
            size = max(1, _PLAIN_BATCH // width)
            batch, order = order[:size], order[size:]
            # Padding comes after every real token, so a causal model never sees it.
            padded = [(requests[index].tokens + [0] * width)[:width] for index in batch]
            ids = torch.tensor(padded, device=device)
            logits = self._model(input_ids=ids, attention_mask=torch.ones_like(ids), use_cache=False).logits
            for index, own in zip(batch, logits, strict=True):
                positions, targets = (torch.tensor(part, device=device) for part in requests[index][1:])
                pieces = zip(positions.split(_PLAIN_BATCH), targets.split(_PLAIN_BATCH), strict=True)
                yield index, torch.cat([predict_from_logits(own[p], t, self._begins_word) for p, t in pieces])


class FastRoute:
    """Prefix trees through pre-packed layers, then a sliced vocabulary."""

    name = "fast"

    def __init__(self, model: Any, begins_word: Tensor, dtype: torch.dtype) -> None:
        self._body = model.base_model
        self._device = begins_word.device
        head = model.get_output_embeddings()
        self._vocabulary = SlicedVocabulary(head.weight, head.bias, begins_word, dtype)
        release_file_pages(head.weight)
        return_freed_memory()
        # Our mask replaces the model's own, so a tree must fit inside any sliding window.
        reaches = (getattr(model.config, name, None) for name in _LOCAL_ATTENTION)
        row = _LONG_ROW if attends_in_blocks(model) or self._device.type != "cpu" else _SHORT_ROW
        self._capacity = min([row, *(reach for reach in reaches if isinstance(reach, int) and reach > 0)])

    def predict(self, requests: Sequence[Request], entropy: bool) -> Iterator[tuple[int, Tensor]]:
        rows = pack([request.tokens for request in requests], self._capacity)
        for group in chunks(rows, _REDUCED_AT_ONCE, lambda row: len(row.tokens)):
            indices, nodes, targets, offset = list[int](), list[int](), list[int](), 0
            for row in group:
                for index, path in row.paths.items():
                    indices.append(index)
                    nodes += [offset + path[position] for position in requests[index].positions]
                    targets += requests[index].targets
                offset += len(row.tokens)
            hidden = torch.cat([run_row(self._body, row, self._device) for row in group])
            needed, slots = torch.tensor(nodes, device=self._device).unique(return_inverse=True)
            following = torch.tensor(targets, device=self._device)
            result = self._vocabulary.predict(hidden[needed], slots, following, entropy)
            yield from zip(indices, result.split([len(requests[i].positions) for i in indices]), strict=True)


def run_row(body: Any, row: Row, device: torch.device) -> Tensor:
    ids = torch.tensor([row.tokens], device=device)
    tree: dict[str, Any] = {}
    if not row.is_chain:
        tree = {
            "attention_mask": row.mask().to(device),
            "position_ids": torch.tensor([row.depths], device=device),
        }
        if attends_in_blocks(body):
            tree["tree_blocks"] = blocks_of(tree["attention_mask"])
    hidden: Tensor = body(input_ids=ids, use_cache=False, **tree).last_hidden_state[0]
    return hidden


def fits_fast_route(model: Any, probe: Tensor, logits: Tensor) -> bool:
    """Whether the model reads a tree as it reads the sequences in it, and ends in one linear layer."""
    head = model.get_output_embeddings()
    if type(head) is not nn.Linear or model.base_model is model:
        return False
    if probe.device.type == "cpu":
        attend_in_blocks(model)
    row = next(pack(probe.tolist(), probe.numel()))
    try:
        hidden = run_row(model.base_model, row, probe.device)
        from_tree = head(hidden)[torch.tensor([row.paths[index] for index in range(len(probe))])]
    except (RuntimeError, ValueError, TypeError, IndexError, AttributeError):  # it takes no such mask
        return False
    return agree(from_tree, logits, 2e-5)


def fast_route(model: Any, probe: Tensor, begins_word: Tensor, dtype: torch.dtype) -> FastRoute | None:
    """Rebuild the model for speed. If that changes its numbers there is no route, and the model is spoilt."""
    row = next(pack(probe.tolist(), probe.numel()))
    if not speed_up(model.base_model, dtype, lambda: run_row(model.base_model, row, probe.device)):
        return None
    return FastRoute(model, begins_word, dtype)
