"""The project's own training sentences, in `labels/`. A language model wrote or labelled them; nobody checked them."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from corpora import wording

from phraseme.identification.examples import Sentence
from phraseme.text import Expression
from phraseme.text.splitting import word_forms

KINDS = {
    "c": {"category": "compound"},
    "n": {"category": "name"},
    "p": {"category": "verb-particle"},
    "l": {"category": "light-verb"},
    "v": {"category": "verbal"},
    "f": {"category": "function"},
    "o": {"category": "other"},
    "i": {"idiomatic": 1.0},
    "t": {"idiomatic": 0.0},
}


def _lines(name: str) -> list[str]:
    lines = (Path(__file__).parent / "labels" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("# ")]


def written(name: str, complete: bool) -> list[Sentence]:
    return [_parsed(line, complete) for line in _lines(name)]


def _parsed(line: str, complete: bool) -> Sentence:
    forms, expressions = [], []
    for kind, marked, plain in re.findall(r"\[(\w) (.+?)\]|([^[]+)", line):
        members = []
        for gap, own in re.findall(r"\((.+?)\)|([^(]+)", marked):
            members += range(len(forms), len(forms) + len(word_forms(own)))
            forms += word_forms(gap + own)
        if kind:
            expressions.append(Expression(tuple(members), " ".join(forms[each] for each in members), **KINDS[kind]))
        forms += word_forms(plain)
    return Sentence(tuple(forms), tuple(expressions), complete)


def completed(name: str, sentences: Iterable[Sentence]) -> tuple[list[Sentence], list[Sentence]]:
    """The sentences of a partly annotated corpus whose other expressions are labelled here, and the rest."""
    labels = {key: groups for key, *groups in map(str.split, _lines(name))}
    whole, rest = {}, []
    for each in sentences:
        key = hashlib.sha256(wording(each).encode()).hexdigest()[:10]
        if key in labels:
            known = {expression.members: expression for expression in each.expressions}
            groups = [tuple(int(number) - 1 for number in group.split(",")) for group in labels[key]]
            expressions = tuple(known.get(members) or Expression(members) for members in groups)
            whole[key] = replace(each, expressions=expressions, complete=True)
        else:
            rest.append(each)
    return list(whole.values()), rest


def headwords() -> dict[str, float]:
    """For a random sample of the wordnet's lemmas, how likely a current desk dictionary is to have it."""
    chances = {"no": 0.0, "maybe": 0.5, "yes": 1.0}
    return {lemma.lower(): chances[grade] for grade, lemma in (line.split(" ", 1) for line in _lines("headwords"))}
