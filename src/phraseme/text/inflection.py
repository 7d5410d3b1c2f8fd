"""The dictionary forms that a word in a text may stand for."""

import json
import lzma
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from phraseme.errors import InputError
from phraseme.text.english import POSSESSIVES, REFLEXIVES
from phraseme.text.objects import tidy

POSSESSIVE = "one's"
_VERB_ENDINGS = (
    ("ies", "y"),
    ("ied", "y"),
    ("es", "e"),
    ("es", ""),
    ("s", ""),
    ("ed", "e"),
    ("ed", ""),
    ("ing", "e"),
    ("ing", ""),
)
_PLAIN_MARKS = str.maketrans("’‘“”‐‑", "''\"\"--", "\u00ad")


@cache
def wordlist() -> dict[str, Any]:
    """Expressions, verbs and irregular verb forms from Princeton WordNet 3.0."""
    compiled = json.loads(lzma.decompress((files("phraseme") / "data" / "wordlist.json.xz").read_bytes()))
    return {**compiled, "verbs": frozenset(compiled["verbs"])}


def plain(form: str) -> str:
    """The form with straight quotes and ordinary hyphens."""
    return form if form.isascii() else tidy(form).translate(_PLAIN_MARKS)


def fold(form: str) -> str:
    return plain(form).casefold()


def lemma(form: str, language: str = "en") -> str:
    """The likeliest dictionary form of a folded word."""
    import simplemma

    try:
        return simplemma.lemmatize(form, language).casefold() if form.isalpha() else form
    except ValueError:
        raise InputError(f"there is no lemma list for the language '{language}'. Use a code such as de.") from None


def verb_bases(form: str) -> list[str]:
    """The English verbs that a folded word may be a form of, an inflected reading first."""
    verbs = wordlist()["verbs"]
    stems = (form.removesuffix(ending) + added for ending, added in _VERB_ENDINGS if form.endswith(ending))
    found = [*wordlist()["irregular"].get(form, ()), *(stem for stem in stems if len(stem) > 1), form]
    return [base for base in found if base in verbs]


@lru_cache(maxsize=200_000)
def readings(form: str, language: str = "en") -> tuple[str, ...]:
    """The folded form itself, then every dictionary form that it may stand for."""
    found = [form, lemma(form, language)]
    if language == "en":
        found += verb_bases(form)
        if len(form) > 3 and form.endswith("s") and not form.endswith("ss"):
            found.append(form[:-1])
        if form in POSSESSIVES or form == "'s":
            found.append(POSSESSIVE)
        if form in REFLEXIVES:
            found.append("oneself")
        if form in ("a", "an"):
            found += ["a", "an"]
    return tuple(dict.fromkeys(found))
