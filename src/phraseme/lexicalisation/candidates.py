"""What is judged: an expression in one sense. Also the paper's choice of such senses from a wordnet."""

import re
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from phraseme.errors import InputError
from phraseme.formats import lmf
from phraseme.formats.files import name_of, open_bytes
from phraseme.text.objects import tidy

# The tops of biological and chemical nomenclature, by their ids in the interlingual index.
NOMENCLATURES = {
    "i35553": "organism",
    "i79054": "biological group",
    "i113874": "chemical element",
    "i114850": "chemical",
}
_SMALL_WORDS = frozenset({"of", "the", "and", "for", "in", "on", "de", "la", "van", "von"})


class Candidate(NamedTuple):
    expression: str
    definition: str = ""
    hypernym: str = ""

    @classmethod
    def tidied(cls, expression: str, definition: str = "", hypernym: str = "") -> "Candidate":
        parts = (expression.replace("_", " "), definition, hypernym.replace("_", " "))
        return cls(*map(tidy, parts))

    @property
    def description(self) -> str:
        """The paper's second sequence."""
        return ", ".join(filter(None, (self.hypernym, self.definition)))


class Listed(NamedTuple):
    sense: lmf.Sense
    candidate: Candidate
    set_aside: str | None  # the reason, if the paper would not judge it


def open_wordnet(path: Path) -> lmf.Wordnet:
    with open_bytes(path) as stream:
        return lmf.read(stream, name_of(path))


def installed_wordnet(specifier: str) -> lmf.Wordnet:
    import wn

    try:
        lexicons = wn.lexicons(lexicon=specifier)
    except wn.Error:
        lexicons = []
    if not lexicons:
        raise InputError(f"wn has no lexicon '{specifier}'. Install it with: python -m wn download {specifier}")
    with tempfile.TemporaryDirectory() as folder:
        wn.export(lexicons, Path(folder, "wordnet.xml"), version="1.4")
        return open_wordnet(Path(folder, "wordnet.xml"))


def multi_word_senses(wordnet: lmf.Wordnet) -> list[Listed]:
    first_lemma: dict[str, str] = {}
    below = defaultdict(list)
    for sense in wordnet.senses:
        first_lemma.setdefault(sense.synset, sense.lemma)
    for name, synset in wordnet.synsets.items():
        for above in synset.hypernyms:
            below[above].append(name)
    nomenclature: dict[str, str] = {}
    waiting = [(name, NOMENCLATURES[s.ili]) for name, s in wordnet.synsets.items() if s.ili in NOMENCLATURES]
    while waiting:
        name, top = waiting.pop()
        for hyponym in below[name]:
            if hyponym not in nomenclature:
                nomenclature[hyponym] = f"hyponym of {top}"
                waiting.append((hyponym, top))
    listed = []
    for sense in wordnet.senses:
        if re.search(r"\S[ _]\S", sense.lemma):
            synset = wordnet.synsets[sense.synset]
            hypernym = next((first_lemma[above] for above in synset.hypernyms if above in first_lemma), "")
            candidate = Candidate.tidied(sense.lemma, synset.definition, hypernym)
            is_name = synset.is_instance or _looks_like_a_name(candidate.expression)
            listed.append(Listed(sense, candidate, nomenclature.get(sense.synset, "proper name" if is_name else None)))
    return listed


def _looks_like_a_name(expression: str) -> bool:
    words = [word for word in expression.split() if word not in _SMALL_WORDS and word[0].isalpha()]
    return len(words) > 1 and all(word[0].isupper() for word in words)
