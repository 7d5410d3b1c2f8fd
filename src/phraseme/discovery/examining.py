"""What the models make of a type's uses, and of the type itself. Each function here works on one shard."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from phraseme.discovery.keys import Keys, Kind
from phraseme.discovery.sentences import as_text
from phraseme.identification.citation import citation_form
from phraseme.identification.tagger import Tagger, load_tagger
from phraseme.lexicalisation.candidates import Candidate
from phraseme.lexicalisation.judge import Judge, load_judge
from phraseme.options import DiscoverOptions, Scoring
from phraseme.predictability import measures
from phraseme.predictability.scorer import Scorer
from phraseme.text import Expression, Text
from phraseme.text.english import ARTICLES, POSSESSIVES

_LONG_SENTENCE, _AROUND = 100, 30  # words; of a longer sentence the models read only so many on each side of a use
_EVIDENCE: dict[str, Any] = {
    "key": pl.String,
    "marked": pl.Boolean,
    "category": pl.String,
    "lemma": pl.String,
    **dict.fromkeys(["confidence", "idiomatic", "slope"], pl.Float64),
}


def _tagger(options: DiscoverOptions) -> Tagger:
    return load_tagger(options.tagger, "find", options.precision, options.device)


def _scorer(options: DiscoverOptions) -> Scorer:
    names = ("model", "unit", "precision", "device", "language")
    return Scorer(Scoring(**{name: getattr(options, name) for name in names}), "sentence")


def _judge(options: DiscoverOptions) -> Judge | None:
    has_judge = options.judge or options.language == "en"
    return load_judge(options.judge, options.precision, options.device) if has_judge else None


def conventions(options: DiscoverOptions) -> dict[str, str]:
    judge = _judge(options)
    names = {"tagger": _tagger(options).identity, "judge": judge.identity if judge else "none"}
    return names | _scorer(options).conventions


def with_tags(sentences: pl.DataFrame, options: DiscoverOptions) -> pl.DataFrame:
    """The sentences with the members of what the tagger `found`, and the rest of its verdicts as `tags`."""
    tags = _tags(list(map(as_text, sentences.iter_rows(named=True))), options)
    return sentences.with_columns(
        found=pl.Series([[each[0] for each in found] for found, _ in tags], dtype=pl.List(pl.List(pl.UInt32))),
        tags=pl.Series(list(map(json.dumps, tags)), dtype=pl.String),
    )


def _tags(texts: Sequence[Text], options: DiscoverOptions) -> list[tuple[list[Any], list[float]]]:
    """For each sentence: members, category, lemma and confidence of its expressions, and each word's usage logit."""
    tagger, keys = _tagger(options), Keys(options.language, options.lemmatise)
    sentences = [[word.form for word in text.words] for text in texts]
    tags = []
    for text, forms, analysis in zip(texts, sentences, tagger.analyse(sentences), strict=True):
        found = []
        for each in tagger.expressions(analysis, forms):
            members = _as_counted(each.members, forms, keys)
            # The citation form of a light verb has no article, and a dictionary's has.
            whole = replace(
                each, members=members, category="verbal" if len(members) > len(each.members) else each.category
            )
            if len(members) > 1:
                found.append((members, each.category, citation_form(text, whole, options.language), each.confidence))
        tags.append((found, analysis.idiomatic.tolist()))
    return tags


def _as_counted(members: Sequence[int], forms: Sequence[str], keys: Keys) -> tuple[int, ...]:
    """Without hyphens, and with the article that the tagger leaves out of `make a decision`."""
    words = [member for member in members if keys.slots(forms[member]).kind != Kind.MARK]
    if keys.has_gaps and len(words) == 2 and words[1] > words[0] + 1:
        first, between, last = (keys.slots(forms[index]) for index in (words[0], words[0] + 1, words[1]))
        if first.is_verb and between.folded in ARTICLES | POSSESSIVES and last.kind == Kind.CONTENT:
            words.insert(1, words[0] + 1)
    return tuple(words)


def examine(sentences: pl.DataFrame, uses: pl.DataFrame, options: DiscoverOptions) -> pl.DataFrame:
    """A row of evidence for each use."""
    by_sentence = defaultdict(list)
    for key, sentence, members in uses.select("key", "sentence", "members").iter_rows():
        by_sentence[sentence].append(Expression(tuple(members), key))
    rows = sentences.filter(pl.col("sentence").is_in(uses["sentence"].implode())).rows(named=True)
    texts = [replace(as_text(row), expressions=tuple(by_sentence[row["sentence"]])) for row in rows]
    if "tags" in sentences.columns:
        tags = [json.loads(row["tags"]) for row in rows]
    else:
        texts = [piece for text in texts for piece in _bounded(text)]
        tags = _tags(texts, options)
    tagger, evidence = _tagger(options), []
    scored = map(measures.with_slopes, _scorer(options).score(texts, measures.members))
    for text, (found, logits) in zip(scored, tags, strict=True):
        verdicts = {tuple(members): rest for members, *rest in found}
        for use in text.expressions:
            verdict = verdicts.get(use.members, (None, None, 0.0))
            idiomatic = tagger.idiomatic(np.array(logits, np.float32), use.members)
            evidence.append((use.lemma, use.members in verdicts, *verdict, idiomatic, use.slope))
    return pl.DataFrame(evidence, _EVIDENCE, orient="row")


def _bounded(text: Text) -> Iterator[Text]:
    if len(text.words) <= _LONG_SENTENCE:
        yield text
        return
    for use in text.expressions:
        first = max(0, use.members[0] - _AROUND)
        words = text.words[first : use.members[-1] + 1 + _AROUND]
        moved = replace(use, members=tuple(member - first for member in use.members))
        yield replace(text, words=words, sentences=(range(len(words)),), expressions=(moved,))


def judged(types: pl.DataFrame, options: DiscoverOptions) -> pl.DataFrame:
    judge, candidates = _judge(options), map(Candidate.tidied, types["expression"])
    verdicts = [each.lexicalised for each in judge.judge(candidates, None)] if judge else [None] * types.height
    return types.select("key", lexicalised=pl.Series(verdicts, dtype=pl.Float64))
