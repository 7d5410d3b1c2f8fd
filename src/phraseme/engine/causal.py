"""A causal language model: its tokens, its start token, and its predictions."""

import logging
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from phraseme import progress
from phraseme.engine.devices import DTYPES, choose_device
from phraseme.engine.layers import agree
from phraseme.engine.loading import NOT_CAUSAL, Pretrained, load_pretrained, text_tokenizer
from phraseme.engine.memory import return_freed_memory
from phraseme.engine.routes import FastRoute, PlainRoute, Request, fast_route, fits_fast_route
from phraseme.errors import ModelError

log = logging.getLogger(__name__)

_TRIM_AFTER = 2000  # tokens; after so many, faulting memory in again costs next to nothing
_SPACE_MARKS = ("Ġ", "▁", " ")


class CausalModel:
    def __init__(self, name: str, precision: str, device: torch.device) -> None:
        pretrained = load_pretrained(name, "causal")
        model = pretrained.model.to(device)
        self.identity = re.sub(r"(@[0-9a-f]{12})[0-9a-f]{28}$", r"\1", pretrained.identity)
        self.window = pretrained.window
        self.tokenizer = text_tokenizer(pretrained)
        self.tokenizer.post_processor = None  # it would trim the space from a token's offsets
        self.size: int = model.get_input_embeddings().num_embeddings
        self.start_token = _start_token(pretrained, self.size)
        self.unknown_token = self.tokenizer.token_to_id(getattr(self.tokenizer.model, "unk_token", None) or "")
        pair = self.tokenizer.encode("a a", add_special_tokens=False).tokens
        self.marks_spaces = any(token.startswith(_SPACE_MARKS) for token in pair[1:])

        # Two sequences that begin alike and then part.
        probe = torch.tensor([[11, 262, 3, 290, 7], [11, 262, 319, 13, 5]], device=device) % self.size
        with torch.no_grad():
            logits = model(input_ids=probe, attention_mask=torch.ones_like(probe), use_cache=False).logits
            if not agree(logits[0, :2], logits[1, :2], 1e-4):
                raise ModelError(NOT_CAUSAL, name)
            self.begins_word = _begins_word(pretrained, logits.shape[-1])
            mask, dtype = torch.from_numpy(self.begins_word).to(device), DTYPES[precision]
            fast = None
            if fits_fast_route(model, probe, logits) and not (fast := fast_route(model, probe, mask, dtype)):
                model = load_pretrained(name, "causal").model.to(device)
            self.route: FastRoute | PlainRoute = fast or PlainRoute(model, mask, dtype)

    def predict(self, requests: Sequence[Request], entropy: bool = False) -> list[NDArray[np.float32]]:
        """For each request, a row per position with the columns that `vocabulary` names."""
        results, untrimmed = {}, 0
        with torch.inference_mode():
            for index, rows in self.route.predict(requests, entropy):
                results[index] = rows.cpu().numpy()
                progress.report("Surprisal", len(results), len(requests))
                if (untrimmed := untrimmed + len(requests[index].tokens)) > _TRIM_AFTER:
                    return_freed_memory()
                    untrimmed = 0
        return [results[index] for index in range(len(requests))]


def load_causal(name: str, precision: str = "float32", device: str | None = None) -> CausalModel:
    return _loaded(name, precision, choose_device(device))


_loaded = lru_cache(maxsize=4)(CausalModel)


def _start_token(pretrained: Pretrained, size: int) -> int | None:
    tokenizer, config = pretrained.tokenizer, pretrained.model.config
    configured = getattr(config, "bos_token_id", None)
    candidates: list[tuple[str, Any]] = [
        ("the tokenizer's start token", tokenizer.bos_token_id),
        ("the configuration's start token", configured if configured in tokenizer.all_special_ids else None),
        ("the end-of-text token", tokenizer.eos_token_id),
        ("the tokenizer's class token", tokenizer.cls_token_id),
    ]
    for description, token in candidates:
        if isinstance(token, int) and 0 <= token < size:
            if not token == configured == tokenizer.bos_token_id:
                log.warning(
                    "%s: its configuration and tokenizer do not name one start token. Texts start with %s, %s.",
                    pretrained.identity,
                    description,
                    tokenizer.convert_ids_to_tokens(token),
                )
            return token
    return None


def _begins_word(pretrained: Pretrained, size: int) -> NDArray[np.bool_]:
    """The tokens after which the previous word is over: those that start with a space, and the end of text."""
    vocabulary = pretrained.tokenizer.get_vocab()
    ids = [number for token, number in vocabulary.items() if token.startswith(_SPACE_MARKS)]
    mask = np.zeros(size, dtype=bool)
    mask[[number for number in [*ids, pretrained.tokenizer.eos_token_id] if number is not None and number < size]] = (
        True
    )
    return mask
