"""The spaCy component. Every pipeline imports this module, so the jobs load only when it is used."""

import shutil
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup, Token

from phraseme.errors import InputError
from phraseme.options import FindOptions
from phraseme.streams import chunks
from phraseme.text import Text, Word

_FACTS = ("lemma", "category", "confidence", "idiomatic", "slope", "delta")
_STORED = ("tagger", "lexicon")  # the options that may name the user's own files


@Language.factory(
    "phraseme", default_config={"spans_key": "phraseme", "surprisal": True, "options": {}}, assigns=["doc.spans"]
)
def make_component(nlp: Language, name: str, spans_key: str, surprisal: bool, options: dict[str, Any]) -> "Component":
    """`options` are those of `phraseme.find`."""
    options = {"language": nlp.lang or "en", **options}
    chosen = FindOptions(**options)
    if chosen.run_dir or chosen.workers or chosen.scheduler:
        raise InputError("in a pipeline spaCy shares out the work: use nlp.pipe(n_process=...).")
    return Component(spans_key, surprisal, chosen)


class Component:
    def __init__(self, spans_key: str, surprisal: bool, options: FindOptions) -> None:
        self._key, self._surprisal, self._options = spans_key, surprisal, options

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        from phraseme.api.find import prepare

        conventions, annotate = prepare(replace(self._options, all_words=self._surprisal))
        signature = "|".join(f"{name}:{value}" for name, value in conventions.items())
        for batch in chunks(docs, batch_size):
            for doc, text in zip(batch, annotate(map(_as_text, batch)), strict=True):
                doc.spans[self._key] = self._group(doc, text, signature)
                yield doc

    def _group(self, doc: Doc, text: Text, signature: str) -> SpanGroup:
        """Spans have no gaps, and their extensions are keyed by offsets alone, so the facts go into `attrs`."""
        spans, facts = [], []
        for each in text.expressions:
            members = [text.origin[member] for member in each.members]
            spans.append(Span(doc, members[0], members[-1] + 1, label=each.category or "expression"))
            own = {name: getattr(each, name) for name in _FACTS}
            facts.append({"members": members, **own, "surprisals": list(each.surprisals)})
        attrs: dict[str, Any] = {"expressions": facts, "signature": signature}
        if self._surprisal and text.scores:
            attrs["word_starts"] = [word.start for word in text.words]
            attrs["word_surprisals"] = [score.surprisal for score in text.scores]
        return SpanGroup(doc, name=self._key, spans=spans, attrs=attrs)

    def to_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        """The user's tagger and lexicon go with the pipeline."""
        for name in _STORED:
            if isinstance(own := getattr(self._options, name), str | Path):
                target = Path(path, name, Path(own).resolve().name)
                target.parent.mkdir(parents=True, exist_ok=True)
                if target.resolve() != Path(own).resolve():
                    shutil.copytree(own, target, dirs_exist_ok=True) if Path(own).is_dir() else shutil.copy(own, target)

    def from_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> "Component":
        for name in _STORED:
            if isinstance(own := getattr(self._options, name), str | Path):
                saved: dict[str, Any] = {name: Path(path, name, Path(own).resolve().name)}
                self._options = replace(self._options, **saved)
        return self


def _as_text(doc: Doc) -> Text:
    tokens = [token for token in doc if not token.is_space]
    sentences: tuple[range, ...] = ()
    places = [token.i for token in tokens]
    if doc.has_annotation("SENT_START") and len(doc) > 1:
        firsts = {bisect_left(places, sentence.start) for sentence in doc.sents} | {len(places)}
        sentences = tuple(range(*pair) for pair in pairwise(sorted(firsts)))
    words = tuple(Word(token.text, token.idx, token.idx + len(token)) for token in tokens)
    return Text(0, doc.text, words, sentences, origin=places)


def _surprisal(token: Token) -> float | None:
    """By offsets, so that a token merged later has the sum of its parts."""
    for group in token.doc.spans.values():
        if starts := group.attrs.get("word_starts"):
            first, stop = (bisect_left(starts, at) for at in (token.idx, token.idx + len(token)))
            values = group.attrs["word_surprisals"][first:stop]
            return sum(values) if values and None not in values else None
    return None


if not Token.has_extension("surprisal"):
    Token.set_extension("surprisal", getter=_surprisal)
