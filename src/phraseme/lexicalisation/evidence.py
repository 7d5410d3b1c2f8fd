"""What can be measured about a candidate: its meaning against its words, its predictability, its frequency."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from functools import cache
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from phraseme import progress
from phraseme.engine.devices import choose_device
from phraseme.engine.encoder import Encoder, by_length
from phraseme.engine.states import StateReader
from phraseme.identification.lexicon import entry_keys
from phraseme.lexicalisation.candidates import Candidate
from phraseme.options import Precision, Scoring
from phraseme.predictability import measures
from phraseme.predictability.scorer import Scorer
from phraseme.text import Score, Text
from phraseme.text.inflection import fold, wordlist
from phraseme.text.splitting import split_on_whitespace

Matrix = NDArray[np.float32]

FEATURES = (
    *("gloss_similarity", "gloss_similarity_first", "gloss_similarity_last", "gloss_overlap", "gloss_length"),
    *("hypernym_similarity", "hypernym_overlap"),
    *("similarity_first", "similarity_last"),
    *("slope", "association", "surprisal", "last_surprisal", "last_entropy", "last_gain", "completeness"),
    *("frequency", "frequency_first", "frequency_last", "family_first", "family_last"),
    *("words", "length", "capitalised"),
)
_CARRIER = "The term"  # at the start of a text, a model expects a capital and no space
_SEQUEL = "refers"  # expected after the carrier only if the expression is a whole term
_STEM = 5  # letters by which a word of the expression is known again in the gloss


@dataclass(frozen=True)
class Settings:
    encoder: str
    language_model: str
    language: str
    reader: str | None = None  # the causal model whose states the prior reads


class Evidence(NamedTuple):
    features: Matrix  # a column for each of FEATURES, NaN where it cannot be measured
    vectors: Matrix  # of the expression, its first word, its last word and its definition
    states: Matrix  # of a causal model that has read the expression; no columns without one


class Witnesses:
    def __init__(self, settings: Settings, precision: Precision, device: str | None) -> None:
        encoder, language_model, language, reader = astuple(settings)
        self.reader = StateReader(reader, precision, choose_device(device)) if reader else None
        self.encoder = Encoder.for_inference(encoder, choose_device(device), precision)
        self.language = language
        options = Scoring(
            model=language_model, preceding=_CARRIER * (language == "en") or None, precision=precision, device=device
        )
        self.scorer = Scorer(options, "text")

    def gather(self, candidates: Sequence[Candidate]) -> Evidence:
        roles = [(e, e.split()[0], e.split()[-1], definition, hypernym) for e, definition, hypernym in candidates]
        strings = {string: None for own in roles for string in own}
        place = {string: index for index, string in enumerate(strings)}
        table = self._embed(list(strings))
        expression, first, last, gloss, hypernym = (table[[place[own[role]] for own in roles]] for role in range(5))
        pairs = {
            "gloss_similarity": (gloss, expression),
            "gloss_similarity_first": (gloss, first),
            "gloss_similarity_last": (gloss, last),
            "hypernym_similarity": (hypernym, expression),
            "similarity_first": (first, expression),
            "similarity_last": (last, expression),
        }
        columns = {name: np.einsum("ij,ij->i", *pair) for name, pair in pairs.items()}
        by_expression = dict(self._of_expressions(sorted({each.expression for each in candidates})))
        records = [by_expression[each.expression] | _of_description(each) for each in candidates]
        columns |= {name: np.array([record[name] for record in records], dtype=float) for name in records[0]}
        features = np.column_stack([columns[name] for name in FEATURES]).astype(np.float32)
        phrases = [f"{_CARRIER} {each.expression}" for each in candidates]
        states = self.reader.states(phrases) if self.reader else features[:, :0]
        return Evidence(features, np.nan_to_num(np.hstack([expression, first, last, gloss]), copy=False), states)

    def _embed(self, strings: Sequence[str]) -> Matrix:
        """Mean-pooled unit vectors, NaN for an empty string. A long one is read in pieces, and averaged."""
        tokenizer, window = self.encoder.tokenizer, self.encoder.window
        tokenizer.enable_truncation(window)
        encoded = tokenizer.encode_batch(list(strings))
        tokenizer.no_truncation()
        pieces = [(row, piece.ids) for row, whole in enumerate(encoded) for piece in (whole, *whole.overflowing)]
        sums = np.zeros((len(strings), self.encoder.width), dtype=np.float32)
        for batch in progress.track(by_length([len(ids) for _, ids in pieces], 1024), "Embedding"):
            with torch.inference_mode():
                states = self.encoder([pieces[index][1] for index in batch]).last_hidden_state.cpu().numpy()
            for index, own in zip(batch, states, strict=True):
                sums[pieces[index][0]] += own[: len(pieces[index][1])].sum(0)
        sums[[not string for string in strings]] = np.nan
        sums /= np.linalg.norm(sums, axis=1, keepdims=True)
        return sums

    def _of_expressions(self, expressions: Sequence[str]) -> Iterator[tuple[str, dict[str, float | None]]]:
        last_words = sorted({each.split()[-1] for each in expressions})
        scored = self.scorer.score(split_on_whitespace(Text(0, word)) for word in last_words)
        alone = {text.content: text.scores[0].surprisal for text in scored}
        sequel = _SEQUEL if self.language == "en" else "."
        texts = (split_on_whitespace(Text(0, f"{each} {sequel}")) for each in expressions)
        for expression, text in zip(expressions, self.scorer.score(texts, entropy=True), strict=True):
            yield expression, self._of_words(expression, text.scores, alone[expression.split()[-1]])

    def _of_words(self, expression: str, scores: Sequence[Score], last_alone: float | None) -> dict[str, float | None]:
        *bits, sequel = (score.surprisal for score in scores)
        words = fold(expression).split()
        frequencies = [measures.word_frequency(word, self.language) for word in words]
        gains = [
            measures.difference([value, -math.log2(each)])
            for value, each in zip(bits[1:], frequencies[1:], strict=True)
        ]
        zipf = [math.log10(each) + 9 for each in frequencies]
        return {
            "slope": measures.slope(bits),
            "association": measures.mean(gains),
            "surprisal": measures.total(bits),
            "last_surprisal": bits[-1],
            "last_entropy": scores[-2].entropy,
            "last_gain": measures.difference([bits[-1], last_alone]),
            "completeness": sequel and -sequel,
            "family_first": math.log1p(_families()[0, words[0]]),
            "family_last": math.log1p(_families()[-1, words[-1]]),
            "frequency": min(zipf),
            "frequency_first": zipf[0],
            "frequency_last": zipf[-1],
            "words": len(bits),
            "length": len(expression),
            "capitalised": expression != expression.lower(),
        }


@cache
def _families() -> Counter[tuple[int, str]]:
    """How many of WordNet's expressions begin, or end, with each word: a productive pattern makes mere phrases."""
    names = {fold(name) for own in wordlist()["expressions"].values() for name in own}
    return Counter((place, name.split()[place]) for name in names for place in (0, -1))


def _of_description(candidate: Candidate) -> dict[str, float | None]:
    stems = [key[:_STEM] for key in entry_keys(candidate.expression)] or [""]

    def overlap(description: str) -> float | None:
        folded = f" {fold(description)}"
        return fmean(f" {stem}" in folded for stem in stems) if description else None

    return {
        "gloss_overlap": overlap(candidate.definition),
        "gloss_length": math.log(len(candidate.definition.split())) if candidate.definition else None,
        "hypernym_overlap": overlap(candidate.hypernym),
    }
