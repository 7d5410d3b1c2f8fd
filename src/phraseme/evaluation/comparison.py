"""Scoring one annotation of a corpus against another."""

from collections.abc import Callable, Iterable, Iterator
from itertools import zip_longest

import polars as pl

from phraseme.errors import InputError
from phraseme.evaluation.bootstrap import f1_estimate
from phraseme.evaluation.identification import (
    Counts,
    Members,
    expression_counts,
    link_counts,
    token_counts,
    total,
)
from phraseme.text import Text

Lemmas = tuple[str, ...]


def lemmas(text: Text, members: Members) -> Lemmas:
    """What makes an expression the same as one in training, for PARSEME: its lemmas, in any order."""
    return tuple(sorted(text.words[member].lemma or text.words[member].form for member in members))


def aligned(gold: Iterable[Text], predicted: Iterable[Text]) -> Iterator[tuple[Text, Text]]:
    remedy = "Both files must have the same sentences and words."
    for number, (one, other) in enumerate(zip_longest(gold, predicted), 1):
        if one is None or other is None:
            longer = one or other
            message = f"sentence {number} ('{longer.content[:50]}') is past the end of the other file. {remedy}"
            raise InputError(message, longer.file, longer.origin.first_line)
        for place, pair in enumerate(zip_longest(*([word.form for word in text.words] for text in (one, other))), 1):
            if pair[0] != pair[1]:
                ours, theirs = (f"'{form}'" if form else "missing" for form in pair)
                message = f"sentence {number} differs: word {place} is {theirs} here, {ours} in {one.file}. {remedy}"
                raise InputError(message, other.file, other.origin.first_line)
        yield one, other


def compare(
    pairs: Iterable[tuple[Text, Text]], training: Iterable[Text] | None, samples: int, seed: int
) -> pl.DataFrame:
    seen = {lemmas(text, each.members) for text in training or () for each in text.expressions}
    subsets: dict[str, Callable[[Text, Members], bool]] = {
        "continuous": lambda _, members: members[-1] - members[0] < len(members),
        "discontinuous": lambda _, members: members[-1] - members[0] >= len(members),
    }
    if training is not None:
        subsets["seen"] = lambda text, members: lemmas(text, members) in seen
        subsets["unseen"] = lambda text, members: lemmas(text, members) not in seen
    counts: dict[tuple[str, str], list[Counts]] = {}
    for text, other in pairs:
        gold, predicted = ([each.members for each in side.expressions] for side in (text, other))
        own = {
            ("link", "all"): link_counts(gold, predicted),
            ("link", "across a gap"): link_counts(gold, predicted, gapped_only=True),
            ("mwe", "all"): expression_counts(gold, predicted),
            ("token", "all"): token_counts(gold, predicted),
        }
        for name, belongs in subsets.items():
            sides = [[members for members in side if belongs(text, members)] for side in (gold, predicted)]
            own["mwe", name], own["token", name] = expression_counts(*sides), token_counts(*sides)
        for label, value in own.items():
            counts.setdefault(label, []).append(value)
    records = []
    for (measure, subset), by_sentence in sorted(counts.items(), key=lambda item: item[0][0]):
        whole, f1 = total(by_sentence), f1_estimate(by_sentence, samples, seed)
        scores = {
            "precision": whole.precision,
            "recall": whole.recall,
            "f1": f1.value,
            "f1_low": f1.low,
            "f1_high": f1.high,
        }
        records.append({"measure": measure, "subset": subset, **scores, **whole._asdict()})
    return pl.DataFrame(records)
