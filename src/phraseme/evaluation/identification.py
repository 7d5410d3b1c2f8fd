"""The shared tasks' measures of how well expressions were found. Each works on one sentence's member lists."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

Members = tuple[int, ...]


class Counts(NamedTuple):
    """Precision is `right / predicted`, and recall is `found / gold`."""

    right: int = 0
    predicted: int = 0
    found: int = 0
    gold: int = 0

    @property
    def precision(self) -> float:
        return self.right / self.predicted if self.predicted else 0.0

    @property
    def recall(self) -> float:
        return self.found / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall) if self.right or self.found else 0.0


def total(counts: Iterable[Counts]) -> Counts:
    return Counts(*map(sum, zip(*counts, strict=True)))


def link_counts(gold: Collection[Members], predicted: Collection[Members], gapped_only: bool = False) -> Counts:
    """DiMSUM's measure: a link between consecutive members is right if one expression of the other side has both."""

    def confirmed(these: Collection[Members], those: Collection[Members]) -> tuple[int, int]:
        links = [(a, b) for members in these for a, b in pairwise(members) if not gapped_only or b > a + 1]
        return sum(any(a in members and b in members for members in those) for a, b in links), len(links)

    return Counts(*confirmed(predicted, gold), *confirmed(gold, predicted))


def expression_counts(gold: Collection[Members], predicted: Collection[Members]) -> Counts:
    """PARSEME's MWE-based measure: all members must match."""
    both = len(set(gold) & set(predicted))
    return Counts(both, len(set(predicted)), both, len(set(gold)))


def token_counts(gold: Collection[Members], predicted: Collection[Members]) -> Counts:
    """PARSEME's token-based measure: shared words, under the best one-to-one pairing of expressions."""
    gold_sets, predicted_sets = ([set(members) for members in set(side)] for side in (gold, predicted))
    shared = _best_pairing([[len(one & other) for other in predicted_sets] for one in gold_sets])
    return Counts(shared, sum(map(len, predicted_sets)), shared, sum(map(len, gold_sets)))


def _best_pairing(overlaps: Sequence[Sequence[int]]) -> int:
    @cache
    def best(row: int, taken: frozenset[int]) -> int:
        if row == len(overlaps):
            return 0
        # Only what later rows could still use tells one choice from another, so few states arise.
        contested = {column for later in overlaps[row + 1 :] for column, size in enumerate(later) if size}
        choices = [(size, {column}) for column, size in enumerate(overlaps[row]) if size and column not in taken]
        return max(size + best(row + 1, (taken | used) & contested) for size, used in [(0, set()), *choices])

    return best(0, frozenset())
