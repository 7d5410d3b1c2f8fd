"""Finding a given expression in the text that is said to hold it."""

import re
from collections.abc import Iterator
from functools import lru_cache

from phraseme.identification.lexicon import Entry, Gaps, Lexicon, entry_keys
from phraseme.text import Text
from phraseme.text.inflection import fold, lemma

Members = tuple[int, ...]


def locate(text: Text, expression: str, language: str = "en") -> list[Members]:
    """The occurrences, in order, under the strictest reading of the expression that finds any."""
    return next(filter(None, _attempts(text, expression, language)), [])


def _attempts(text: Text, expression: str, language: str) -> Iterator[list[Members]]:
    keys = entry_keys(expression)
    if not keys:
        return
    forms = [word.form for word in text.words]
    uninflected = " ".join(lemma(key, language) for key in keys)
    tries: list[tuple[str, Gaps]] = [
        (expression, "none"),
        (uninflected, "none"),
        (expression, "any"),
        (uninflected, "any"),
    ]
    for name, gaps in tries:
        yield [
            tuple(span.start + member for member in match.members)
            for span in text.sentences or [range(len(forms))]
            for match in _lexicon(name, language).matches(forms[span.start : span.stop], gaps)
        ]
    # Written solid, or with an ending: "bigwig", "gold miners".
    folded = [fold(form) for form in forms]
    owners = [index for index, form in enumerate(folded) for _ in range(len(form) + 1)]
    yield [
        tuple(index for index in dict.fromkeys(owners[match.start() : match.end()]) if folded[index] != "-")
        for match in re.finditer(r"(?<![a-z])" + "[ -]*".join(map(re.escape, keys)), " ".join(folded))
    ]


@lru_cache(maxsize=4096)
def _lexicon(name: str, language: str) -> Lexicon:
    return Lexicon([Entry(name)], language)
