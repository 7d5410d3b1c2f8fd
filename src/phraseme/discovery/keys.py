"""The key that the variants of an expression share: its first word's base, its middle as it is, its last singular."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from phraseme.text import english
from phraseme.text.inflection import POSSESSIVE, fold, lemma, verb_bases
from phraseme.text.splitting import word_forms


class Kind(IntEnum):
    MARK = 0
    CONTENT = 1
    NUMBER = 2
    DETERMINER = 3
    PRONOUN = 4
    PARTICLE = 5
    PREPOSITION = 6
    CONJUNCTION = 7
    AUXILIARY = 8


_CLOSED = {
    **dict.fromkeys(english.PRONOUNS | {"oneself"}, Kind.PRONOUN),
    **dict.fromkeys(english.DETERMINERS | {POSSESSIVE}, Kind.DETERMINER),
    **dict.fromkeys(english.PARTICLES, Kind.PARTICLE),
    **dict.fromkeys(english.PREPOSITIONS, Kind.PREPOSITION),
    **dict.fromkeys(english.CONJUNCTIONS, Kind.CONJUNCTION),
    **dict.fromkeys(english.AUXILIARIES, Kind.AUXILIARY),
}


class Slots(NamedTuple):
    """What a word is in each place of a key."""

    folded: str
    kind: int
    is_verb: bool
    base: str
    modifier: str  # first, and before a content word: developing and developed countries are not variants
    middle: str
    last: str


@dataclass(frozen=True)
class Keys:
    language: str = "en"
    lemmatise: bool = True

    @property
    def has_gaps(self) -> bool:
        return self.lemmatise and self.language == "en"

    def slots(self, form: str) -> Slots:
        return _slots(form, self.language, self.lemmatise)

    def of(self, forms: Sequence[str]) -> str:
        words = [slots for slots in map(self.slots, forms) if slots.kind != Kind.MARK]
        if len(words) < 2:
            return ""
        first = words[0].modifier if words[1].kind == Kind.CONTENT else words[0].base
        return " ".join([first, *(each.middle for each in words[1:-1]), words[-1].last])

    def of_entries(self, names: Iterable[str]) -> set[str]:
        """The keys of a dictionary's entries."""
        keys = set()
        for name in names:
            spaced = fold(name).replace("_", " ").replace("-", " ").replace("someone's", POSSESSIVE)
            simple = spaced.replace(" ", "").isalpha()
            forms = spaced.split() if simple else " ".join(word_forms(spaced)).replace("one 's", POSSESSIVE).split()
            keys.add(self.of(forms))
        return keys - {""}


@lru_cache(maxsize=200_000)
def _slots(form: str, language: str, lemmatise: bool) -> Slots:
    word = fold(form).replace(" ", "_")
    kind = Kind.CONTENT if any(map(str.isalpha, word)) else Kind.NUMBER if any(map(str.isalnum, word)) else Kind.MARK
    if language != "en":
        base = lemma(word, language) if lemmatise else word
        return Slots(word, kind.value, False, base, base, base, base)
    kind = _CLOSED.get(word, kind)
    verbs = verb_bases(word) if kind in (Kind.CONTENT, Kind.AUXILIARY) else []
    base = modifier = middle = last = word
    if lemmatise:
        is_plural = kind == Kind.CONTENT and word.endswith(("s", "men", "children")) and not word.endswith("ss")
        usual = lemma(word) if is_plural or verbs not in ([], [word]) else word
        base = usual if is_plural or usual in verbs else word
        modifier = word if word.endswith(("ed", "ing")) and base not in english.LIGHT_VERBS else base
        middle = POSSESSIVE if word in english.POSSESSIVES else "oneself" if word in english.REFLEXIVES else word
        middle = "a" if word == "an" else middle
        last = usual if is_plural else "oneself" if word in english.REFLEXIVES else word
    return Slots(word, kind.value, bool(verbs), base, modifier, middle, last)
