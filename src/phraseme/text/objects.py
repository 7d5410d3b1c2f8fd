"""The domain objects."""

import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple


class Word(NamedTuple):
    """A word and its character offsets in the text. The words of a contraction (`im`) may share offsets."""

    form: str
    start: int
    end: int
    tag: str | None = None
    lemma: str | None = None


class Subword(NamedTuple):
    token: str
    surprisal: float | None


class Score(NamedTuple):
    """What a language model made of one word. `shared` says that one of its tokens spans another word too."""

    surprisal: float | None = None
    shared: bool = False
    entropy: float | None = None
    subwords: tuple[Subword, ...] = ()


@dataclass(frozen=True, slots=True)
class Expression:
    """One occurrence. `members` are indices into `Text.words`, from 0 and in order."""

    members: tuple[int, ...]
    lemma: str | None = None
    category: str | None = None
    confidence: float | None = None
    idiomatic: float | None = None
    surprisals: tuple[float | None, ...] = ()
    slope: float | None = None

    @property
    def delta(self) -> float | None:
        """The last member's surprisal less the first's."""
        known = [value for value in self.surprisals if value is not None]
        return known[-1] - known[0] if len(known) == len(self.surprisals) > 1 else None

    @property
    def continuous(self) -> bool:
        return self.members[-1] - self.members[0] + 1 == len(self.members)


@dataclass(frozen=True, slots=True)
class Text:
    """A line, paragraph, table cell or corpus sentence, with whatever the jobs so far have added."""

    id: int
    content: str
    words: tuple[Word, ...] = ()
    sentences: tuple[range, ...] = ()
    expressions: tuple[Expression, ...] = ()
    scores: tuple[Score, ...] = ()
    preceding: str = ""  # read by the language model before the text, and not scored
    file: str | None = None
    origin: Any = field(default=None, repr=False, compare=False)  # what its format needs to write it back

    def sentence_of(self, word: int) -> range:
        return self.sentences[bisect_right(self.sentences, word, key=lambda span: span.start) - 1]

    def by_sentence(self) -> Iterator["Text"]:
        """Each sentence as a text of its own, with the expressions that begin in it."""
        own = defaultdict(list)
        for each in self.expressions:
            span = self.sentence_of(each.members[0])
            own[span].append(replace(each, members=tuple(m - span.start for m in each.members if m in span)))
        for span in self.sentences:
            yield Text(self.id, self.content, self.words[span.start : span.stop], (range(len(span)),), tuple(own[span]))

    def spelling(self, indices: Iterable[int]) -> str:
        """These words as the text spaces them, with one space for any run of whitespace or any gap."""
        return spell(self.content, [self.words[index] for index in indices])[0]


def tidy(string: str) -> str:
    """Free of what only the way of saving decides: runs of whitespace, and accents apart from their letters."""
    return unicodedata.normalize("NFC", " ".join(string.split()))


def spell(content: str, words: Sequence[Word]) -> tuple[str, list[tuple[int, int]]]:
    """The words in one line free of layout, and the place of each in that line."""
    parts: list[str] = []
    places: list[tuple[int, int]] = []
    length, last_end = 0, -1
    for word in words:
        if word.start < last_end:
            places.append(places[-1])
            continue
        if parts and word.start > last_end:
            parts.append(" ")
            length += 1
        surface = tidy(content[word.start : word.end])
        parts.append(surface)
        places.append((length, length + len(surface)))
        length += len(surface)
        last_end = word.end
    return "".join(parts), places
