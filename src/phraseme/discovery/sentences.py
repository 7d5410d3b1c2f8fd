"""A shard of a corpus as a frame with a row for each sentence, and the way back to words with offsets."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import polars as pl
import regex

from phraseme.text import Text, Word
from phraseme.text.splitting import check_spacing, sentence_starts, split_sentences, word_forms, word_spans

_DASH = regex.compile(r"-(?:(?<=\s-)(?!-)|(?<!--)(?=\s))")  # unlike a hyphen, it parts words
_SCHEMA: Mapping[str, Any] = {
    "sentence": pl.UInt64,
    "file": pl.String,
    "text_id": pl.Int64,
    "document": pl.Int64,
    "group": pl.String,
    "offset": pl.Int64,
    "content": pl.String,
    "spans": pl.String,  # of words that came already split
    "forms": pl.String,
}


class Placed(NamedTuple):
    """A text and where it stands in the corpus."""

    text: Text
    number: int
    document: int
    group: str | None


def sentence_frame(texts: Iterable[Placed], language: str) -> pl.DataFrame:
    rows = [
        ((number << 25) + index, text.file, text.id, document, group, *sentence)
        for text, number, document, group in texts
        for index, sentence in enumerate(_of_words(text, language) if text.words else _of_prose(text, language))
    ]
    return pl.DataFrame(rows, _SCHEMA, orient="row").with_columns(pl.col("forms").str.split("\n"))


def _of_prose(text: Text, language: str) -> Iterator[tuple[int, str, None, str]]:
    """No object is made for a word, which would take longer than all the counting."""
    check_spacing(text)
    for start, end in pairwise(sorted({0, *sentence_starts(text.content, language), len(text.content)})):
        content = text.content[start:end]
        if forms := word_forms(_DASH.sub("–", content)):
            yield start, content, None, "\n".join(forms)


def _of_words(text: Text, language: str) -> Iterator[tuple[int, str, str, str]]:
    for span in split_sentences(text, language).sentences:
        words = text.words[span.start : span.stop]
        start = words[0].start
        spans = " ".join(f"{word.start - start} {word.end - start}" for word in words)
        forms = (
            "–" if word.form == "-" and text.content[word.end : word.end + 1] == " " else word.form for word in words
        )
        yield start, text.content[start : words[-1].end], spans, "\n".join(" ".join(form.split()) for form in forms)


def spans_of(row: Mapping[str, Any]) -> Iterator[tuple[int, int]]:
    """The words of one row of the frame. Offsets count from the row's `offset`."""
    if row["spans"] is None:
        return word_spans(_DASH.sub("–", row["content"]))
    edges = map(int, row["spans"].split())
    return zip(edges, edges, strict=True)


def as_text(row: Mapping[str, Any]) -> Text:
    words = tuple(Word(form, *span) for form, span in zip(row["forms"], spans_of(row), strict=True))
    return Text(row["text_id"], row["content"], words, (range(len(words)),), file=row["file"])
