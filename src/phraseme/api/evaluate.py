"""`evaluate`: how good one annotation is, by the light of another."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from phraseme.errors import InputError
from phraseme.evaluation.comparison import aligned, compare
from phraseme.formats import corpus
from phraseme.formats.inputs import open_source
from phraseme.options import EvaluateOptions, Reading
from phraseme.text import Text


def run(gold: Path, predicted: Path, options: EvaluateOptions) -> pl.DataFrame:
    def read(path: Path) -> Iterable[Text]:
        source = open_source(path, Reading(format=options.format, encoding=options.encoding))
        if source.format not in corpus.FORMATS:
            raise InputError(f"is no annotated corpus. Give one of: {', '.join(corpus.FORMATS)}.", path)
        return source.texts

    if options.samples < 1:
        raise InputError("--samples must be at least 1.")
    training = None if options.train is None else read(Path(options.train))
    return compare(aligned(read(gold), read(predicted)), training, options.samples, options.seed)


def evaluate(gold: str | Path, predicted: str | Path, **options: object) -> pl.DataFrame:
    """How good are these annotations? One row per measure, with counts and a 95% interval."""
    return run(Path(gold), Path(predicted), EvaluateOptions(**options))  # type: ignore[arg-type]
