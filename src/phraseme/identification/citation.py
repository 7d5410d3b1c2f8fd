"""The citation form of an occurrence, which is the same for its variants."""

from collections.abc import Sequence

from phraseme.identification.categories import CONTRACTED_VERBS, VERBAL
from phraseme.identification.lexicon import shipped
from phraseme.text import Expression, Text
from phraseme.text.english import ARTICLES, LIGHT_VERBS, POSSESSIVES, REFLEXIVES
from phraseme.text.inflection import POSSESSIVE, fold, lemma, plain, verb_bases


def citation_form(text: Text, expression: Expression, language: str) -> str:
    members, category = expression.members, expression.category
    if category == "name":
        return plain(text.spelling(members))
    forms = [fold(text.words[member].form) for member in members]
    if language != "en":
        return " ".join(forms)
    if category in VERBAL or (category == "function" and lemma(forms[0]) == "have"):
        forms = _uninflected_verb(forms, category)
    elif category == "compound":
        forms = _singular(forms)
    if category != "compound":
        forms = [
            POSSESSIVE
            if form in POSSESSIVES and 0 < place < len(forms) - 1
            else "oneself"
            if form in REFLEXIVES
            else form
            for place, form in enumerate(forms)
        ]
    return _joined(forms)


def _joined(forms: Sequence[str]) -> str:
    """Hyphens become spaces, so that `long-term` and `long term` are one."""
    return " ".join(form for form in forms if form != "-").replace(" '", "'").replace(" n't", "n't")


def _uninflected_verb(forms: list[str], category: str | None) -> list[str]:
    if forms[0] in CONTRACTED_VERBS:
        return [CONTRACTED_VERBS[forms[0]], *forms[1:]]
    if category == "light-verb":
        if lemma(forms[-1]) in LIGHT_VERBS:  # "the decisions that we made"
            forms = [forms[-1], *forms[:-1]]
        forms = _singular([form for form in forms if form not in ARTICLES])
    bases = verb_bases(forms[0])
    listed = [base for base in reversed(bases) if shipped().entries_of(_joined([base, *forms[1:]]))]
    usual = lemma(forms[0])
    # The lemma list leaves an ambiguous form such as "left" alone, and may know a word as no verb at all.
    likeliest = usual if usual != forms[0] else (bases or [usual])[0]
    return [likeliest if likeliest in listed or not listed else listed[0], *forms[1:]]


def _singular(forms: list[str]) -> list[str]:
    """Unless the word list has the plural itself: `human rights`."""
    head = forms.index("of") - 1 if "of" in forms[1:] else len(forms) - 1
    if not forms[head].endswith(("s", "men", "children")):
        return forms
    singular = [*forms[:head], lemma(forms[head]), *forms[head + 1 :]]
    only_plural = shipped().entries_of(_joined(forms)) and not shipped().entries_of(_joined(singular))
    return forms if only_plural else singular
