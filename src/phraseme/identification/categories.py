"""What English spelling and verb forms say about a category, where the network has seen too few examples."""

from collections.abc import Sequence

from phraseme.text.inflection import fold, verb_bases

VERBAL = ("verb-particle", "light-verb", "verbal")
CONTRACTED_VERBS = {"'s": "be", "'re": "be", "'m": "be", "'ve": "have", "'d": "have"}


def plausible(ranked: list[str], forms: Sequence[str], members: Sequence[int]) -> list[str]:
    """The network's categories, best first, less those that the words rule out."""
    words = [forms[member] for member in members]
    is_verb = [fold(word) in CONTRACTED_VERBS or bool(verb_bases(fold(word))) for word in words]
    # A light verb may follow its noun: "the decision that we made".
    kept = [name for name in ranked if name not in VERBAL or is_verb[0] or (name == "light-verb" and is_verb[-1])]
    in_headline = sum(form[0].isupper() for form in forms) > sum(form[0].islower() for form in forms)
    capitalised = members[0] > 0 and not in_headline and all(word.istitle() for word in words)
    return ["name", *kept] if capitalised and kept[:1] == ["compound"] and "name" in kept else kept or ranked
