"""How surprisal moves across an expression. A measure that needs a missing value is itself missing."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import fmean

from phraseme.errors import InputError
from phraseme.text import Expression, Text

Values = Sequence[float | None]
_RAREST = 1e-9  # the frequency of a word that wordfreq has never met


def _of_complete(
    least: int,
) -> Callable[[Callable[[Sequence[float]], float]], Callable[[Values], float | None]]:
    def guard(measure: Callable[[Sequence[float]], float]) -> Callable[[Values], float | None]:
        def guarded(values: Values) -> float | None:
            known = [value for value in values if value is not None]
            return measure(known) if len(known) == len(values) >= least else None

        return guarded

    return guard


def _centred(length: int) -> list[float]:
    return [position - (length - 1) / 2 for position in range(length)]


def _coefficient(basis: Sequence[float], values: Sequence[float]) -> float:
    return sum(x * y for x, y in zip(basis, values, strict=True)) / sum(x * x for x in basis)


@_of_complete(2)
def slope(values: Sequence[float]) -> float:
    """The least-squares slope over positions 1 to n."""
    return _coefficient(_centred(len(values)), values)


@_of_complete(3)
def curvature(values: Sequence[float]) -> float:
    """The coefficient of the square in the least-squares parabola."""
    squares = [x * x for x in _centred(len(values))]
    return _coefficient([square - fmean(squares) for square in squares], values)


@_of_complete(3)
def fluctuation(values: Sequence[float]) -> float:
    """The variance of successive differences."""
    steps = [after - before for before, after in pairwise(values)]
    return fmean((step - fmean(steps)) ** 2 for step in steps)


total = _of_complete(1)(sum)
mean = _of_complete(1)(fmean)
difference = _of_complete(2)(lambda values: values[-1] - values[0])
spread = _of_complete(2)(lambda values: max(values) - min(values))
_OF_PROFILE = {
    "mean": mean,
    "range": spread,
    "fluctuation": fluctuation,
    "curvature": curvature,
}


def with_slopes(text: Text) -> Text:
    """A scored text, with the surprisals and slope of each of its expressions."""
    measured = []
    for expression in text.expressions:
        values = tuple(text.scores[member].surprisal for member in expression.members)
        measured.append(replace(expression, surprisals=values, slope=slope(values)))
    return replace(text, expressions=tuple(measured))


def members(text: Text) -> set[int]:
    return {member for expression in text.expressions for member in expression.members}


def members_and_neighbours(text: Text) -> set[int]:
    return {member + step for member in members(text) for step in (-1, 0, 1)}


def word_frequency(form: str, language: str) -> float:
    import wordfreq

    try:
        return float(wordfreq.word_frequency(form, language, minimum=_RAREST))
    except (LookupError, ValueError):
        raise InputError(f"there are no word frequencies for the language '{language}'.") from None
    except ImportError:
        raise InputError(f"frequencies for '{language}' need more: pip install 'wordfreq[cjk]'.") from None


class Measurer:
    """The measures by name. Those that normalise by part of speech need the whole `corpus`, scored."""

    def __init__(self, per_nat: float, language: str, corpus: Iterable[Text] = ()) -> None:
        self._per_nat, self._language = per_nat, language
        by_tag = defaultdict(list)
        for text in corpus:
            for word, score in zip(text.words, text.scores, strict=True):
                if word.tag and score.surprisal is not None:
                    by_tag[word.tag].append(score.surprisal)
        self._tags = {tag: (fmean(values), min(values), max(values)) for tag, values in by_tag.items()}

    def __call__(self, name: str, text: Text, expression: Expression) -> float | None:
        values, first, last = expression.surprisals, expression.members[0], expression.members[-1]
        if name in _OF_PROFILE:
            return _OF_PROFILE[name](values)
        if name == "delta":
            return expression.delta
        if name == "step_in":
            return difference([_neighbour(text, first, first - 1), values[0]])
        if name == "step_out":
            return difference([values[-1], _neighbour(text, last, last + 1)])
        words = [text.words[member] for member in expression.members]
        if name == "pmi":
            alone = (-math.log(word_frequency(word.form, self._language)) * self._per_nat for word in words[1:])
            return mean([difference([value, rarity]) for value, rarity in zip(values[1:], alone, strict=True)])
        return slope([self._normalised(name, word.tag, value) for word, value in zip(words, values, strict=True)])

    def _normalised(self, name: str, tag: str | None, value: float | None) -> float | None:
        if value is None or tag not in self._tags:
            return None
        average, least, most = self._tags[tag]
        shift, scale = (0.0, average) if name == "slope_pos_mean" else (least, most - least)
        return (value - shift) / scale if scale else None


def _neighbour(text: Text, member: int, index: int) -> float | None:
    return text.scores[index].surprisal if index in text.sentence_of(member) else None
