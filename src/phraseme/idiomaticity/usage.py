"""The probability that given occurrences are idiomatic, from the tagger's own encoder pass."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from phraseme.identification.finder import analysed
from phraseme.identification.tagger import Tagger
from phraseme.text import Text


def with_usage(tagger: Tagger, texts: Iterable[Text]) -> Iterator[Text]:
    for text, analyses in analysed(tagger, texts, only_marked=True):
        judged, analysis_of = [], dict(analyses)
        for expression in text.expressions:
            span = text.sentence_of(expression.members[0])
            members = [member - span.start for member in expression.members if member in span]
            judged.append(replace(expression, idiomatic=tagger.idiomatic(analysis_of[span].idiomatic, members)))
        yield replace(text, expressions=tuple(judged))
