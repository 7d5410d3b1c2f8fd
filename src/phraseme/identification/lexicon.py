"""Matching a list of expressions in a sentence, in time that does not depend on the length of the list."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import starmap
from typing import Literal, NamedTuple

from phraseme.text.english import ARTICLES, LIGHT_VERBS, PARTICLES, POSSESSIVES
from phraseme.text.inflection import POSSESSIVE, fold, readings, verb_bases, wordlist
from phraseme.text.splitting import word_forms

Gaps = Literal["verbal", "any", "none"]

LONGEST_GAP = 4
_SLOT = "<object>"
_SIMPLE = re.compile(r"[a-z]+(?:[ -][a-z]+)*")
_OWNER = re.compile(r"\b(?:one|someone|somebody|sb) 's\b")
_OBJECTS = frozenset({"someone", "somebody", "something", "sb", "sth"})
_DETERMINERS = ARTICLES | POSSESSIVES | {POSSESSIVE}
_NEVER_IN_GAP = (PARTICLES - {"back"}) | {"and", "or", "but", "if", "when", "because", "at", "for", "from", "with"}


class Entry(NamedTuple):
    name: str
    kind: str | None = None


class Match(NamedTuple):
    members: tuple[int, ...]
    entry: Entry


class _Unit(NamedTuple):
    """A word, or one part of a hyphenated word."""

    word: int
    form: str
    readings: tuple[str, ...]


def entry_keys(name: str) -> list[str]:
    """The words of an entry, whatever its case and hyphens."""
    folded = fold(name).replace("_", " ")
    if _SIMPLE.fullmatch(folded):
        keys = folded.replace("-", " ").split()
    else:
        keys = _OWNER.sub(POSSESSIVE, " ".join(form for form in word_forms(folded) if form != "-")).split()
    if _OBJECTS.isdisjoint(keys) or sum(key not in _OBJECTS for key in keys) < 2:
        return keys
    keys = [_SLOT if key in _OBJECTS else key for key in keys]
    return keys[keys[0] == _SLOT : len(keys) - (keys[-1] == _SLOT)]


class Lexicon:
    def __init__(self, entries: Iterable[Entry], language: str = "en") -> None:
        self._language = language
        # A trie of flat strings, in plain tuples and dicts, which the garbage collector learns to pass over.
        self._entries: dict[str, tuple[tuple[str, str | None], ...]] = {}
        self._beginnings: dict[str, None] = {}
        self.kinds: set[str] = set()
        for entry in entries:
            if entry.kind:
                self.kinds.add(entry.kind)
            key = ""
            for word in entry_keys(entry.name):
                self._beginnings[key] = None
                key += f" {word}"
            if key and entry not in (known := self._entries.get(key, ())):
                self._entries[key] = (*known, (entry.name, entry.kind))

    def entries_of(self, name: str) -> list[Entry]:
        return list(starmap(Entry, self._entries.get("".join(f" {word}" for word in entry_keys(name)), ())))

    def matches(self, forms: Sequence[str], gaps: Gaps = "verbal") -> list[Match]:
        """Every match in one sentence, overlapping ones too. An entry takes the nearest words that it can."""
        units = [
            _Unit(index, part, readings(part, self._language))
            for index, form in enumerate(forms)
            for part in fold(form).replace("-", " ").split()
        ]
        found: dict[tuple[int, Entry], tuple[int, ...]] = {}
        for start in range(len(units)):
            for key, taken, bare_gap in self._walk(units, "", (), start, gaps, False):
                for entry in starmap(Entry, self._entries[key]):
                    if not bare_gap or any(known.kind == "verb" for known in shipped().entries_of(entry.name)):
                        # Of two matches that end alike, the later start is the tighter.
                        found[taken[-1], entry] = max(taken, found.get((taken[-1], entry), ()))
        nearest: dict[tuple[int, Entry], tuple[int, ...]] = {}
        for (_, entry), taken in sorted(found.items(), key=lambda item: item[1]):
            nearest.setdefault((taken[0], entry), tuple(dict.fromkeys(units[unit].word for unit in taken)))
        return [Match(members, entry) for (_, entry), members in nearest.items()]

    def _walk(
        self, units: Sequence[_Unit], key: str, taken: tuple[int, ...], at: int, gaps: Gaps, bare_gap: bool
    ) -> Iterator[tuple[str, tuple[int, ...], bool]]:
        """Extend a partial match with the unit `at`. `bare_gap` marks a gap that only a verb may have."""
        for reading in units[at].readings:
            longer, members, bare = f"{key} {reading}", (*taken, at), bare_gap
            if longer not in self._entries and longer not in self._beginnings:
                continue
            if taken and at > taken[-1] + 1 and gaps == "verbal" and not key.endswith(_SLOT):
                before_noun = len(taken) == 1 and reading not in PARTICLES and reading not in _DETERMINERS
                bare |= before_noun and key.strip() not in LIGHT_VERBS
                if before_noun and any(unit.form in ARTICLES for unit in units[taken[-1] + 1 : at]):
                    continue
            if longer in self._entries:
                yield longer, members, bare
            if longer in self._beginnings:
                steps = [(longer, step) for step in _steps(units, members, gaps)]
                if f"{longer} {_SLOT}" in self._beginnings:
                    steps += [(f"{longer} {_SLOT}", step) for step in _steps(units, members, "any")]
                for stem, step in steps:
                    yield from self._walk(units, stem, members, step, gaps, bare)


def _steps(units: Sequence[_Unit], taken: tuple[int, ...], gaps: Gaps) -> Iterator[int]:
    """Where the next member may be. No gap holds punctuation."""
    last = taken[-1]
    skipped = last - taken[0] + 1 - len(taken)
    longest = {"none": 0, "any": 2 * LONGEST_GAP - skipped}.get(gaps)
    if longest is None:
        first = units[taken[0]].form
        verb = bool(verb_bases(first))
        modified = not _DETERMINERS.isdisjoint(units[last].readings) and (verb or first in PARTICLES)
        longest = LONGEST_GAP if verb and len(taken) == 1 else 2 if modified else 0
    for step in range(last + 1, min(last + 2 + min(longest, LONGEST_GAP), len(units))):
        yield step
        form = units[step].form
        if not any(map(str.isalnum, form)) or (gaps == "verbal" and form in _NEVER_IN_GAP):
            return


@cache
def shipped() -> Lexicon:
    """WordNet's expressions, each of the kind noun, name, verb, adj or adv."""
    return Lexicon(Entry(name, kind) for kind, names in wordlist()["expressions"].items() for name in names)
