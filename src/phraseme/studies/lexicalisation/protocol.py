"""The paper's sample, its stratified bootstrap, and Efron's .632 confusion matrices."""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np

from phraseme.evaluation.classification import Confusion
from phraseme.evaluation.datasets import fetch
from phraseme.formats.files import read_lines
from phraseme.lexicalisation.candidates import Candidate


def sample() -> tuple[list[Candidate], list[bool]]:
    """The 387 items, and whether each is lexicalised. The file joins hypernym and definition by a comma."""
    rows = [line.strip().split("\t") for line in read_lines(fetch("lexicalisation-sample"), "cp1250") if line.strip()][
        1:
    ]
    candidates = []
    for _, lemma, description, _ in rows:
        hypernym, _, definition = description.partition(", ")
        candidates.append(Candidate(lemma, definition, hypernym) if definition else Candidate(lemma, description))
    return candidates, [row[3] == "1" for row in rows]


def draw(labels: Sequence[bool], seed: int) -> list[int]:
    """Each class with replacement, then the smaller topped up from its own draw without replacement."""
    chance = random.Random(seed)
    classes = [[index for index, label in enumerate(labels) if label == wanted] for wanted in (True, False)]
    smaller, larger = sorted((chance.choices(each, k=len(each)) for each in classes), key=len)
    return larger + smaller + chance.sample(smaller, min(len(smaller), len(larger) - len(smaller)))


def out_of_bag(size: int, drawn: Sequence[int]) -> Any:
    return ~np.isin(np.arange(size), drawn)


def confusions(labels: Sequence[bool], decisions: Any, drawn: Sequence[int]) -> tuple[Confusion, Confusion]:
    """The .632 matrix and the out-of-bag one, both scaled to the whole sample. A drawn item counts once."""
    real, said, held_out = np.asarray(labels), np.asarray(decisions), out_of_bag(len(labels), drawn)
    test, substitution = (np.array(Confusion.of(real[part], said[part])) / part.sum() for part in (held_out, ~held_out))
    return Confusion(*len(real) * (0.632 * test + 0.368 * substitution)), Confusion(*len(real) * test)
