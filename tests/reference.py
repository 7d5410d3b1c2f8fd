"""Surprisal the slow and obvious way, to hold the engine to."""

from functools import lru_cache

import torch
import transformers


@lru_cache(maxsize=1)
def load(name):
    model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32).eval()
    return model, transformers.AutoTokenizer.from_pretrained(name)


def log_probabilities(name, ids, padding=0, copies=1):
    with torch.no_grad():
        batch = torch.tensor([ids + [0] * padding] * copies)
        return load(name)[0](batch).logits[0, : len(ids)].double().log_softmax(-1)


def token_nats(name, text, **shape):
    tokenizer = load(name)[1]
    ids = [tokenizer.bos_token_id, *tokenizer(text, add_special_tokens=False).input_ids]
    return (-log_probabilities(name, ids, **shape)[range(len(ids) - 1), ids[1:]]).tolist()
