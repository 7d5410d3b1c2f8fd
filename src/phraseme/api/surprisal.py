"""`surprisal`: how unexpected each word is."""

import math
from collections.abc import Iterable, Iterator
from functools import partial

import polars as pl

from phraseme.api import rows
from phraseme.api.calling import frame_function, stream_function
from phraseme.api.rows import PLACE, Record
from phraseme.errors import InputError
from phraseme.formats.blocks import Values
from phraseme.formats.inputs import Input, Source, open_source
from phraseme.formats.outputs import ROW, Result
from phraseme.formats.shapes import Shaped
from phraseme.formats.table import key
from phraseme.options import SurprisalOptions
from phraseme.predictability import measures
from phraseme.runs.annotating import Annotator, annotated, tolerance
from phraseme.text import Subword, Text
from phraseme.text.splitting import split_on_whitespace

_PREDICTORS = {"entropy": "entropy", "length": "length", "frequency": "log_frequency"}
_REGION_COLUMNS = ("words", "surprisal", "surprisal_mean", "slope")


def run(input: Input, options: SurprisalOptions) -> Result:
    """How unexpected is each word? One row per word, or per region in a table of regions."""
    if not 0 <= options.lags <= 3:
        raise InputError("--lags must be from 0 to 3.")
    skip, unreadable = tolerance(options)
    source = open_source(input, options, skip)
    measured = ["surprisal", *(_PREDICTORS[name] for name in options.chosen("predictors"))]
    regions = source.shaped if source.shaped and source.shaped.shape == "regions" else None
    if regions and (measured[1:] or options.lags or options.subwords):
        raise InputError("predictors, lags and subwords belong to words. Give a sentence or a word per row.")

    conventions, texts = annotated("surprisal", prepare, options, source.texts, [input])
    added = measured + [f"{name}_lag{lag}" for name in measured for lag in range(1, options.lags + 1)]
    records = partial(_words, measured=measured, options=options)

    def values(text: Text) -> Values:
        words = records(text)
        cells = {name.title().replace("_", ""): [rows.cell(word[name]) for word in words] for name in added}
        return cells | {"SharedToken": [rows.cell(word["shared_token"] or None) for word in words]}

    def tabulate(scored: Iterable[Text]) -> Iterator[pl.DataFrame]:
        if regions:
            return _regions(regions, scored)
        columns = _places(source) + added + ["shared_token"] * source.is_split
        if options.subwords:
            by_token = lambda text: _subwords(text, records(text))  # noqa: E731
            return rows.tabulate(source, scored, [*columns, "subword", "subword_surprisal"], by_token)
        return rows.tabulate(source, scored, columns, records)

    return Result(source, conventions, texts, tabulate, values, unreadable=unreadable)


def prepare(options: SurprisalOptions) -> Annotator:
    from phraseme.predictability.scorer import Scorer

    scorer, entropy = Scorer(options, "text"), "entropy" in options.chosen("predictors")
    return Annotator(
        scorer.conventions,
        lambda texts: scorer.score(map(split_on_whitespace, texts), entropy=entropy, subwords=options.subwords),
    )


def _places(source: Source) -> list[str]:
    """A table of words has some of these already."""
    has_words = source.table is not None and source.is_split
    own = {key(name) for name in source.table.frame.columns} if source.table and has_words else set()
    return [name for name in ("text_id", "word_id", "word", "start", "end") if key(name) not in own]


def _words(text: Text, measured: list[str], options: SurprisalOptions) -> list[Record]:
    records: list[Record] = []
    for index, (word, score) in enumerate(zip(text.words, text.scores, strict=True)):
        record: Record = {
            PLACE: index,
            "word_id": index + 1,
            "word": word.form,
            "start": word.start,
            "end": word.end,
            "surprisal": score.surprisal,
            "entropy": score.entropy,
            "length": len(word.form),
            "shared_token": score.shared,
        }
        if "log_frequency" in measured:
            record["log_frequency"] = math.log10(measures.word_frequency(word.form, options.language)) + 9
        for lag in range(1, options.lags + 1):
            record |= {f"{name}_lag{lag}": records[-lag][name] if lag <= index else None for name in measured}
        records.append(record)
    return records


def _subwords(text: Text, words: list[Record]) -> Iterator[Record]:
    for record, score in zip(words, text.scores, strict=True):
        for token, value in score.subwords or [Subword("", None)]:
            yield record | {"subword": token or None, "subword_surprisal": value}


def _regions(shaped: Shaped, texts: Iterable[Text]) -> Iterator[pl.DataFrame]:
    records = []
    for text in texts:
        for part in dict.fromkeys(text.origin):
            inside = [index for index, own in enumerate(text.origin) if own == part]
            total = measures.total([text.scores[index].surprisal for index in inside])
            # Punctuation that stands alone adds to the sum, but is no word.
            words = [text.scores[index].surprisal for index in inside if any(map(str.isalnum, text.words[index].form))]
            mean = total / len(words) if words and total is not None else None
            records.append((text.id, part, len(words), total, mean, measures.slope(words)))
    measured = pl.DataFrame(records, rows.schema(["text_id", "part", *_REGION_COLUMNS]), orient="row")
    cells = shaped.cells.join(measured, on=["text_id", "part"], how="left", maintain_order="left")
    cells = cells.with_columns(pl.col("words").fill_null(0))
    frame = cells.filter(column=shaped.columns[0]).select(pl.col("row").alias(ROW), "text_id")
    for column in shaped.columns:
        prefix = f"{column}_" if len(shaped.columns) > 1 else ""
        frame = frame.hstack(cells.filter(column=column).select(pl.col(_REGION_COLUMNS).name.prefix(prefix)))
    yield frame


surprisal = frame_function("surprisal", run, SurprisalOptions)
iter_surprisal = stream_function("iter_surprisal", run, SurprisalOptions)
