"""Scored corpora, their expressions, and the n-grams that these are compared with."""

import math
import random
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from phraseme.api import surprisal
from phraseme.evaluation.bootstrap import Estimate, bootstrap, mean_estimate
from phraseme.evaluation.classification import Confusion, auc
from phraseme.formats.inputs import Input
from phraseme.options import SlopeStudyOptions, SurprisalOptions
from phraseme.predictability import measures
from phraseme.report.study import Report
from phraseme.text import Expression, Text

PER_NAT = 1 / math.log(2)


class Scorer:
    """Scores each input once for each model and spacing. One pass gives corrected values and plain sums."""

    def __init__(self, options: SlopeStudyOptions, report: Report) -> None:
        self._options, self._report = options, report
        self._corpora: dict[Hashable, list[Text]] = {}

    def corpus(
        self, paths: Sequence[Path], join: str = "spaces", correction: bool = False, model: str = ""
    ) -> list[Text]:
        if (key := (*paths, join, model)) not in self._corpora:
            self._corpora[key] = [
                text for path in paths for text in self.texts(path, model, join=join, correction=True)
            ]
        return self._corpora[key] if correction else [_plain_sums(text) for text in self._corpora[key]]

    def texts(self, given: Input, model: str = "", **conventions: Any) -> list[Text]:
        options = SurprisalOptions(
            model=model or self._options.model,
            device=self._options.device,
            precision=self._options.precision,
            subwords=True,
            **{"correction": False, **conventions},
        )
        result = surprisal.run(given, options)
        self._report.sign(result.signature)
        return list(result.texts)


def _plain_sums(text: Text) -> Text:
    sums = (measures.total([subword.surprisal for subword in score.subwords]) for score in text.scores)
    return replace(text, scores=tuple(s._replace(surprisal=total) for s, total in zip(text.scores, sums, strict=True)))


class Item(NamedTuple):
    """An expression, or an n-gram that is none."""

    sentence: int
    members: tuple[int, ...]
    is_expression: bool


def annotated(texts: Sequence[Text]) -> list[Item]:
    found = ((number, each.members) for number, text in enumerate(texts) for each in text.expressions)
    return [Item(number, members, True) for number, members in found if len(members) > 1]


def other_ngrams(texts: Sequence[Text], length: int) -> Iterable[Item]:
    for number, text in enumerate(texts):
        taken = {each.members for each in text.expressions}
        for start in range(len(text.words) - length + 1):
            if (members := tuple(range(start, start + length))) not in taken:
                yield Item(number, members, False)


def matched(
    texts: Sequence[Text], items: Sequence[Item], seed: int, like: Callable[[Item], Hashable] | None = None
) -> list[Item]:
    """Each expression that has a match, and for each a random n-gram as long, and `like` it, that is no expression."""
    kind: Callable[[Item], Hashable] = like or (lambda item: len(item.members))
    pools: dict[Hashable, list[Item]] = defaultdict(list)
    for length in sorted({len(item.members) for item in items}):
        for item in other_ngrams(texts, length):
            pools[kind(item)].append(item)
    chance = random.Random(seed)
    pairs = []
    for item in chance.sample(items, len(items)):
        if pool := pools[kind(item)]:
            at = chance.randrange(len(pool))
            pool[at], pool[-1] = pool[-1], pool[at]
            pairs += [item, pool.pop()]
    return sorted(pairs)


def tags(texts: Sequence[Text], item: Item) -> str:
    return " ".join(texts[item.sentence].words[member].tag or "?" for member in item.members)


def forms(texts: Sequence[Text], item: Item) -> tuple[str, ...]:
    return tuple(texts[item.sentence].words[member].form.lower() for member in item.members)


@dataclass
class Sample:
    """Items in a scored corpus. Those without a slope, as when a word has no token of its own, are left out."""

    texts: Sequence[Text]
    items: Sequence[Item]

    def __post_init__(self) -> None:
        profiles = [tuple(self.texts[i.sentence].scores[member].surprisal for member in i.members) for i in self.items]
        kept = [(item, values) for item, values in zip(self.items, profiles, strict=True) if None not in values]
        self.items = [item for item, _ in kept]
        self._expressions = [Expression(item.members, surprisals=values) for item, values in kept]
        self.labels = np.array([item.is_expression for item in self.items], dtype=bool)
        self.sentences = [item.sentence for item in self.items]
        self.slopes = np.array([measures.slope(values) for _, values in kept], dtype=float)

    @cached_property
    def _measurer(self) -> measures.Measurer:
        return measures.Measurer(PER_NAT, "en", self.texts)

    def measure(self, name: str) -> Any:
        pairs = zip(self.items, self._expressions, strict=True)
        return np.array([self._measurer(name, self.texts[item.sentence], each) for item, each in pairs], dtype=float)

    def negative_share(self, chosen: Any) -> Estimate:
        rows = np.flatnonzero(chosen)
        return mean_estimate(100.0 * (self.slopes[rows] < 0), [self.sentences[row] for row in rows])

    def score(self, name: str, decisions: Any) -> Estimate:
        """Precision, recall or f1 of these decisions, in percent."""
        return bootstrap(
            lambda rows: 100 * getattr(Confusion.of(self.labels[rows], decisions[rows]), name), self.sentences
        )

    def auc(self, scores: Any) -> Estimate:
        return bootstrap(lambda rows: 100 * auc(self.labels[rows], scores[rows]), self.sentences, samples=500)

    def summary(self) -> list[Any]:
        shares = [self.negative_share(self.labels), self.negative_share(~self.labels)]
        return [int(self.labels.sum()), *shares, self.score("f1", self.slopes < 0), self.auc(-self.slopes)]


SUMMARY = ["Expressions", "Negative slope, expressions", "Negative slope, n-grams", "F1", "AUC"]
