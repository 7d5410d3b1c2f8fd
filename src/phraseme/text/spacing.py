"""Putting words that come already split back into running text."""

from collections.abc import Sequence
from typing import Literal

import regex

from phraseme.text.objects import Word

Join = Literal["natural", "spaces", "none"]

OPENING = frozenset("([{“‘„¿¡$£€")
UNSPACED_SCRIPT = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u3001-\u303f\uff01-\uff65ー]"
)
_LEANS_LEFT = regex.compile(r"[.,;:!?…%)\]}”’]+(?:\s|$)|(?:n['’]t|['’](?:s|re|ve|ll|d|m))\b", regex.IGNORECASE)


def natural_spaces(forms: Sequence[str]) -> list[bool]:
    """Whether a writer would put a space before each of these words or regions."""
    spaces = []
    in_quote = opened = False
    previous = ""
    for form in forms:
        closes = (form == '"' and in_quote) or (form == "'" and previous.endswith("s"))
        unspaced = UNSPACED_SCRIPT.match(previous[-1:]) and UNSPACED_SCRIPT.match(form)
        spaces.append(not (opened or closes or unspaced or _LEANS_LEFT.match(form)))
        opened = form in OPENING or (form == '"' and not in_quote)
        in_quote ^= form.count('"') % 2 == 1
        previous = form
    return spaces


def join_words(
    forms: Sequence[str], join: Join = "natural", known_spaces: Sequence[bool] | None = None
) -> tuple[str, tuple[Word, ...]]:
    """The running text, and each word's place in it. `known_spaces` is the file's own record of them."""
    if join == "natural":
        spaces = natural_spaces(forms) if known_spaces is None else known_spaces
    else:
        spaces = [join == "spaces"] * len(forms)
    parts, words, length = [], [], 0
    for form, spaced in zip(forms, spaces, strict=True):
        gap = " " if spaced and length else ""
        parts.append(gap + form)
        start = length + len(gap)
        length = start + len(form)
        words.append(Word(form, start, length))
    return "".join(parts), tuple(words)
