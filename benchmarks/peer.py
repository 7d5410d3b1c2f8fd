"""The peers' side of the benchmark. It runs in their environment."""

import contextlib
import tempfile
from functools import cache

import torch
import transformers
from measuring import serve


@cache
def language_model():
    from minicons import scorer

    return scorer.IncrementalLMScorer("openai-community/gpt2", "cpu")


@cache
def encoder(name):
    return transformers.AutoTokenizer.from_pretrained(name), transformers.AutoModel.from_pretrained(name).eval()


@cache
def cross_encoder():
    from sentence_transformers import CrossEncoder

    return CrossEncoder("sentence-transformers/LaBSE", num_labels=1, max_length=48)


def fit(pairs, labels):
    from sentence_transformers import InputExample

    examples = [InputExample(texts=pair, label=float(label)) for pair, label in zip(pairs, labels, strict=True)]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):  # it leaves checkpoints behind
        cross_encoder().fit(torch.utils.data.DataLoader(examples, batch_size=16, shuffle=True))


def predict(pairs):
    cross_encoder().predict(pairs)


def batches(texts, size):
    ordered = sorted(texts, key=len)
    return (ordered[start : start + size] for start in range(0, len(ordered), size))


def surprisal(texts, batch):
    """Without the word-boundary correction, which would slow minicons down."""
    model, pieces = language_model(), []
    for text in texts:
        ids = model.tokenizer(text).input_ids if len(text) > 2000 else []
        windows = [model.tokenizer.decode(ids[start : start + 1020]) for start in range(0, len(ids) - 508, 512)]
        pieces += windows or [text]
    for group in batches(pieces, batch):
        model.token_score(group, surprisal=True, base_two=True, bos_token=True)


def encode(texts, batch):
    tokenizer, model = encoder("FacebookAI/roberta-base")
    for group in batches(texts, batch):
        with torch.inference_mode():
            model(**tokenizer(group, padding=True, return_tensors="pt"))


def find(texts, with_expressions, batch):
    encode(texts, batch)
    surprisal(with_expressions, batch)


if __name__ == "__main__":
    serve(globals())
