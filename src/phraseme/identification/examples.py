"""Annotated sentences as targets for the network, and the loss on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor, nn

from phraseme.identification.network import Verdicts
from phraseme.identification.tagger import Tagger
from phraseme.identification.windows import REACH, Window
from phraseme.text import Expression

_UNKNOWN = -100
_CATEGORY_WEIGHT = 0.3
_USAGE_WEIGHT = 2.0  # one label speaks for a whole sentence


@dataclass(frozen=True)
class Sentence:
    """In a sentence that is not `complete`, only some expressions are marked: the rest is unknown."""

    forms: tuple[str, ...]
    expressions: tuple[Expression, ...]
    complete: bool

    @property
    def positives(self) -> list[tuple[int, ...]]:
        """A use that is labelled literal is no example of an expression, nor of its absence."""
        return [expression.members for expression in self.expressions if expression.idiomatic != 0]


@dataclass(frozen=True)
class Example:
    window: Window
    links: Tensor  # a distribution for each word, or zeros where nothing is known
    categories: Tensor
    uses: list[tuple[list[int], float]]


def make_examples(sentences: Sequence[Sentence], tagger: Tagger, guesses: Sequence[Tensor | None]) -> list[Example]:
    """`guesses` are a teacher's link probabilities, which stand in where a sentence is not annotated."""
    examples = []
    all_windows = tagger.reader.read([sentence.forms for sentence in sentences])
    for sentence, guess, windows in zip(sentences, guesses, all_windows, strict=True):
        links = _links(sentence, guess) * ("find" in tagger.settings.tasks)
        categories = torch.full((len(sentence.forms),), _UNKNOWN)
        for expression in sentence.expressions:
            if expression.category in tagger.settings.categories:
                categories[list(expression.members)] = tagger.settings.categories.index(expression.category)
        for window in windows:
            own = links[window.start : window.stop].clone()
            own[: window.core.start - window.start] = 0  # their links may leave the window
            own[:, 1:] *= torch.arange(len(own))[:, None] > torch.arange(REACH)
            uses = [
                ([member - window.start for member in each.members if member < window.stop], each.idiomatic)
                for each in sentence.expressions
                if each.idiomatic is not None and each.members[0] in window.core
            ]
            examples.append(Example(window, own, categories[window.start : window.stop], uses))
    return examples


def _links(sentence: Sentence, guess: Tensor | None) -> Tensor:
    links = torch.zeros(len(sentence.forms), REACH + 1) if guess is None else guess.clone()
    if sentence.complete:
        links[:, 0] = 1
    for members in sentence.positives:
        links[list(members)] = 0
        links[members[0], 0] = 1
    for members in sentence.positives:
        for previous, member in pairwise(members):
            links[member] = 0
            if member - previous <= REACH:
                links[member, member - previous] = 1
    return links


def loss(verdicts: Verdicts, examples: Sequence[Example]) -> Tensor:
    device = verdicts.links.device
    links = nn.utils.rnn.pad_sequence([example.links for example in examples], True).to(device)
    categories = nn.utils.rnn.pad_sequence([example.categories for example in examples], True, _UNKNOWN).to(device)
    total = -(links * verdicts.links.log_softmax(-1)).sum()
    total += _CATEGORY_WEIGHT * nn.functional.cross_entropy(
        verdicts.categories.flatten(0, 1), categories.flatten(), reduction="sum"
    )
    for logits, example in zip(verdicts.idiomatic, examples, strict=True):
        for members, label in example.uses:
            mean = logits[members].mean()
            total += _USAGE_WEIGHT * (nn.functional.softplus(mean) - label * mean)
    return total / sum(len(example.links) for example in examples)
