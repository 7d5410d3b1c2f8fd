"""Marking the expressions of whole texts, with a tagger, a lexicon or both."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from phraseme.identification.citation import citation_form
from phraseme.identification.lexicon import Gaps, Lexicon
from phraseme.streams import chunks
from phraseme.text import Expression, Text

if TYPE_CHECKING:
    from phraseme.identification.tagger import Analysis, Tagger

_WORDS_AT_ONCE = 8000


def analysed(
    tagger: "Tagger", texts: Iterable[Text], only_marked: bool = False
) -> Iterator[tuple[Text, list[tuple[range, "Analysis"]]]]:
    """Each text with the tagger's analysis of its sentences, or of those that hold an expression."""
    for chunk in chunks(texts, _WORDS_AT_ONCE, lambda text: len(text.words) + 1):
        spans = [
            list(dict.fromkeys(text.sentence_of(each.members[0]) for each in text.expressions))
            if only_marked
            else text.sentences
            for text in chunk
        ]
        sentences = [_forms(text, span) for text, own in zip(chunk, spans, strict=True) for span in own]
        analyses = iter(tagger.analyse(sentences))
        for text, own in zip(chunk, spans, strict=True):
            yield text, [(span, next(analyses)) for span in own]


@dataclass(frozen=True)
class Finder:
    tagger: "Tagger | None"
    lexicon: Lexicon | None
    gaps: Gaps = "verbal"
    longest: bool = False
    categories: Sequence[str] = ()
    min_confidence: float = 0.0

    def find(self, texts: Iterable[Text]) -> Iterator[Text]:
        """Texts that are split into words and sentences, with the expressions found in place of their own."""
        for text, analyses in analysed(self.tagger, texts) if self.tagger else ((text, []) for text in texts):
            tagged = {each.members: each for each in self._tagged(text, analyses)}
            matched = [
                replace(
                    tagged.get(each.members, each),
                    lemma=each.lemma,
                    category=each.category or tagged.get(each.members, each).category,
                )
                for each in self._matched(text)
            ]
            listed = {each.members for each in matched}
            found = matched + [
                each
                for members, each in tagged.items()
                if members not in listed and (each.confidence or 0) >= self.min_confidence
            ]
            found = [each for each in found if not self.categories or each.category in self.categories]
            found = _longest(found) if self.longest else found
            yield replace(text, expressions=tuple(sorted(found, key=lambda each: each.members)))

    def _tagged(self, text: Text, analyses: Sequence[tuple[range, "Analysis"]]) -> Iterator[Expression]:
        if self.tagger:
            for span, analysis in analyses:
                for local in self.tagger.expressions(analysis, _forms(text, span)):
                    each = replace(local, members=tuple(span.start + member for member in local.members))
                    yield replace(each, lemma=citation_form(text, each, self.tagger.settings.language))

    def _matched(self, text: Text) -> Iterator[Expression]:
        if self.lexicon:
            for span in text.sentences:
                for members, entry in self.lexicon.matches(_forms(text, span), self.gaps):
                    yield Expression(tuple(span.start + member for member in members), entry.name, entry.kind)


def _forms(text: Text, span: range) -> list[str]:
    return [word.form for word in text.words[span.start : span.stop]]


def _longest(expressions: Iterable[Expression]) -> list[Expression]:
    kept, taken = [], set[int]()
    for each in sorted(expressions, key=lambda each: (-len(each.members), not each.continuous, each.members)):
        if taken.isdisjoint(each.members):
            kept.append(each)
            taken.update(each.members)
    return kept
