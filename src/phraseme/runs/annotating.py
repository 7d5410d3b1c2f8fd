"""A job that adds to each text, done as one stream or shard by shard."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import astuple, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import NamedTuple, TypeVar

import polars as pl

from phraseme.errors import InputError, Skip, refuse
from phraseme.formats.inputs import files_of
from phraseme.options import Sharding
from phraseme.runs.folder import Frames, Task, digest_of, open_run, read_part
from phraseme.streams import chunks
from phraseme.text import Expression, Score, Subword, Text, Word

log = logging.getLogger(__name__)

Chosen = TypeVar("Chosen", bound=Sharding)
MODEL_SHARD = 100_000  # characters: a model's work of half a minute on a laptop


class Annotator(NamedTuple):
    conventions: dict[str, str]
    annotate: Callable[[Iterable[Text]], Iterable[Text]]


def tolerance(options: Sharding) -> tuple[Skip, list[InputError]]:
    """A run that is kept goes on past what it cannot read. The list grows as it does so."""
    unreadable: list[InputError] = []

    def note(error: InputError) -> None:
        unreadable.append(error)
        log.warning("Left out: %s", error)

    return note if options.run_dir else refuse, unreadable


def annotated(
    job: str, prepare: Callable[[Chosen], Annotator], options: Chosen, texts: Iterable[Text], inputs: Sequence[object]
) -> tuple[dict[str, str], Iterable[Text]]:
    """The job's conventions, and its texts. `prepare` is called wherever the work is done."""
    if not (options.run_dir or options.scheduler or options.workers is not None):
        conventions, annotate = prepare(options)
        return conventions, annotate(texts)
    with ExitStack() as stack:
        run = stack.enter_context(open_run(options))
        conventions = run.workers.call(partial(_conventions, prepare, options))
        files = [file for each in inputs if isinstance(each, PathLike) for file in files_of(Path(each))]
        run.begin(job, options, files, conventions)
        opened = stack.pop_all()

    def task(shard: list[Text]) -> Task:
        bare = [replace(text, origin=None) for text in shard]
        digest = digest_of(f"{text.id} {len(text.words)} {text.preceding} {text.content}" for text in shard)
        return Task(partial(_annotate, prepare, options, bare), digest, shard)

    def stream() -> Iterator[Text]:
        with opened:
            shards = chunks(texts, options.shard_size or MODEL_SHARD, lambda text: len(text.content) + 1)
            for shard, own in run.stage(job, ["texts"], map(task, shards)):
                yield from map(_restored, own, read_part(shard["texts"])["added"])

    return conventions, stream()


def _conventions(prepare: Callable[[Chosen], Annotator], options: Chosen) -> dict[str, str]:
    return prepare(options).conventions


def _annotate(prepare: Callable[[Chosen], Annotator], options: Chosen, texts: list[Text]) -> Frames:
    added = [
        json.dumps(
            {
                "words": [(word.start, word.end) for word in text.words],
                "sentences": [(span.start, span.stop) for span in text.sentences],
                "expressions": list(map(astuple, text.expressions)),
                "scores": text.scores,
            }
        )
        for text in prepare(options).annotate(texts)
    ]
    return {"texts": pl.DataFrame({"text_id": [text.id for text in texts], "added": added})}


def _restored(text: Text, stored: str) -> Text:
    added = json.loads(stored)
    return replace(
        text,
        words=text.words or tuple(Word(text.content[start:end], start, end) for start, end in added["words"]),
        sentences=tuple(range(*span) for span in added["sentences"]),
        expressions=tuple(
            Expression(tuple(members), lemma, category, confidence, idiomatic, tuple(surprisals), slope)
            for members, lemma, category, confidence, idiomatic, surprisals, slope in added["expressions"]
        ),
        scores=tuple(
            Score(surprisal, shared, entropy, tuple(Subword(*each) for each in subwords))
            for surprisal, shared, entropy, subwords in added["scores"]
        ),
    )
