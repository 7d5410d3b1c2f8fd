"""One stretch of words as a language model reads it: its tokens, its windows, and each word's score."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from phraseme.engine.routes import Request
from phraseme.engine.vocabulary import ENTROPY, NO_SPACE, SPACE, SURPRISAL
from phraseme.text import Score, Subword
from phraseme.text.spacing import UNSPACED_SCRIPT

Span = tuple[int, int]


def align(words: Sequence[Span], tokens: Sequence[Span], scored_from: int = 0) -> tuple[list[range], list[bool]]:
    """Each word's tokens, by character offsets, and whether it shares one. A token goes to its first word."""
    starts, ends = [start for start, _ in words], [end for _, end in words]
    owned, shared = [range(0)] * len(words), [False] * len(words)
    for index, (start, end) in enumerate(tokens):
        if scored_from and end <= scored_from:
            continue
        first = min(bisect_right(ends, start), len(words) - 1)
        last = bisect_left(starts, end) - 1
        owned[first] = range(owned[first].start if owned[first] else index, index + 1)
        if last > first:
            shared[first : last + 1] = [True] * (last + 1 - first)
    return owned, shared


def windows(tokens: list[int], needed: Iterable[int], start: list[int], window: int, stride: int) -> list[Request]:
    """Requests that predict the needed tokens once each. Token `len(tokens)` is whatever follows the text."""
    room = window - len(start)
    requests = []
    for number, group in groupby(needed, lambda index: max(0, math.ceil((index - room) / stride))):
        indices, first = list(group), number * stride
        requests.append(
            Request(
                start + tokens[first : indices[-1]],
                [index - first - 1 + len(start) for index in indices],
                [tokens[index] if index < len(tokens) else 0 for index in indices],
            )
        )
    return requests


@dataclass
class Passage:
    string: str
    tokens: list[int]
    spaced: list[bool]  # whether each token begins with a space
    owned: list[range]
    shared: list[bool]
    corrected: bool

    def ends_word(self, index: int) -> bool:
        """Whether the correction moves the cost of a word's end across the boundary before this token."""
        if index < len(self.tokens):
            return self.corrected and self.spaced[index]
        return self.corrected and not UNSPACED_SCRIPT.match(self.string[-1])

    def needed(self, words: Iterable[int], has_start: bool) -> list[int]:
        indices = {index for word in words for index in self.owned[word]}
        indices.update(own.stop for word in words if (own := self.owned[word]) and self.ends_word(own.stop))
        return sorted(indices if has_start else indices - {0})

    def score(self, word: int, predictions: dict[int, list[float]], names: Sequence[str] | None) -> Score:
        own = self.owned[word]
        values = [max(0.0, predictions[index][SURPRISAL]) if index in predictions else None for index in own]
        subwords = () if names is None else tuple(map(Subword, names[own.start : own.stop], values))
        if not own or values[0] is None:
            return Score(None, self.shared[word], None, subwords)
        first = predictions[own.start]
        surprisal = sum(value or 0.0 for value in values)
        if self.ends_word(own.stop):
            surprisal += predictions[own.stop][SPACE]
        if self.ends_word(own.start):
            surprisal -= first[SPACE]
        elif self.corrected and own.start == 0 and not UNSPACED_SCRIPT.match(self.string):
            surprisal -= first[NO_SPACE]
        entropy = None if math.isnan(first[ENTROPY]) else first[ENTROPY]
        return Score(max(0.0, surprisal), self.shared[word], entropy, subwords)
