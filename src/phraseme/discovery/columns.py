"""The columns of the inventory that are worked out from its totals."""

import math
from collections import defaultdict
from collections.abc import Mapping
from itertools import islice

import polars as pl

from phraseme.discovery import association
from phraseme.discovery.keys import Keys
from phraseme.discovery.sentences import spans_of
from phraseme.evaluation.bootstrap import student
from phraseme.identification.categories import VERBAL
from phraseme.text.objects import tidy

EXAMPLES = 3
OPEN, CLOSE = "⟦", "⟧"  # around the members in an example
COUNTED = ("frequency", "gapped", "documents", "dispersion", *association.MEASURES)
MODELLED = ("marked", "slope", "slope_low", "slope_high", "negative_slopes", "idiomatic", "lexicalised", "sampled")
SHOWN = tuple(f"{name}_{number + 1}" for number in range(EXAMPLES) for name in ("example", "place"))
_CONTEXT = 9  # words on each side


def with_words(types: pl.DataFrame, words: pl.DataFrame, keys: Keys) -> pl.DataFrame:
    """Each type with its words' own counts, and the classes of its first and last."""
    parts = pl.col("key").str.split(" ")
    types = types.with_columns(words=parts.list.len().cast(pl.Int64))
    slots = types.select("frequency", "words", word=parts, place=pl.int_ranges("words")).with_row_index("row")
    slot = pl.when(place=0).then(pl.lit("first")).when(place=pl.col("words") - 1).then(pl.lit("last"))
    slots = slots.explode("word", "place").with_columns(slot=slot.otherwise(pl.lit("middle")))
    distinct = slots["word"].unique()
    classes = pl.DataFrame(
        [keys.slots(word)[1:3] for word in distinct], {"kind": pl.UInt8, "is_verb": pl.Boolean}, orient="row"
    )
    own = (
        slots.join(words, on=["word", "slot"], how="left", maintain_order="left")
        .join(classes.with_columns(word=distinct), on="word", maintain_order="left")
        # One word can belong to two gapped uses, and would then seem rarer than they.
        .with_columns(marginal=pl.max_horizontal("marginal", "frequency"))
        .group_by("row", maintain_order=True)
        .agg(
            marginals="marginal",
            first_kind=pl.col("kind").first(),
            last_kind=pl.col("kind").last(),
            is_verb=pl.col("is_verb").first(),
        )
    )
    return types.hstack(own.drop("row"))


def examples(uses: pl.DataFrame, sentences: pl.DataFrame) -> pl.DataFrame:
    by_sentence = defaultdict(list)
    for key, sentence, members, turn in uses.filter(pl.col("turn") <= EXAMPLES).iter_rows():
        by_sentence[sentence].append((key, members, turn))
    cells: dict[str, dict[str, str]] = defaultdict(dict)
    for row in sentences.iter_rows(named=True):
        own = by_sentence[row["sentence"]]
        spans = list(islice(spans_of(row), max((members[-1] for _, members, _ in own), default=0) + 1 + _CONTEXT))
        for key, members, turn in own:
            start, end = row["offset"] + spans[members[0]][0], row["offset"] + spans[members[-1]][1]
            place = f"{row['file']}:" * bool(row["file"]) + f"{row['text_id']}:{start}-{end}"
            cells[key] |= {
                "key": key,
                f"example_{turn}": _marked(row["content"], spans, members),
                f"place_{turn}": place,
            }
    return pl.DataFrame(list(cells.values()), dict.fromkeys(["key", *SHOWN], pl.String))


def _marked(content: str, spans: list[tuple[int, int]], members: list[int]) -> str:
    first = spans[max(0, members[0] - _CONTEXT)][0]
    last = spans[min(members[-1] + _CONTEXT, len(spans) - 1)][1]
    marked, done = "", first
    for start, end in (spans[member] for member in members):
        if marked and content[done:start].strip() in ("", "-"):
            marked = marked.removesuffix(CLOSE) + content[done:end] + CLOSE
        else:
            marked += content[done:start] + OPEN + content[start:end] + CLOSE
        done = end
    return tidy("… " * (first > spans[0][0]) + marked + content[done:last] + " …" * bool(content[last:].strip()))


def with_groups(types: pl.DataFrame, counts: pl.DataFrame, sizes: Mapping[str | None, int]) -> pl.DataFrame:
    for group, size in sizes.items():
        own = counts.filter(group=group).select("key", pl.col("frequency").alias(name := f"frequency_{group}"))
        types = types.join(own, on="key", how="left").with_columns(pl.col(name).fill_null(0))
        types = types.with_columns((pl.col(name) * 1e6 / size).alias(f"per_million_{group}"))
    rates = pl.concat_list(pl.col(f"per_million_{group}") for group in sizes)
    return types.with_columns(
        typical_of=pl.lit(pl.Series(list(sizes))).gather(rates.list.arg_max()),
        keyness=association.keyness([pl.col(f"frequency_{group}") for group in sizes], list(sizes.values())),
    )


def with_evidence(types: pl.DataFrame, evidence: pl.DataFrame, unit: str) -> pl.DataFrame:
    slope, count = pl.col("slope"), pl.col("slopes")
    quantiles = {size: student(size - 1) for size in evidence["slopes"].unique() if size > 1}
    margin = (
        count.replace_strict(quantiles, default=None, return_dtype=pl.Float64) * pl.col("slope_spread") / count.sqrt()
    )
    return types.join(evidence, on="key").with_columns(
        expression=pl.when(pl.col("category").is_in(VERBAL)).then("lemma").otherwise("expression"),
        slope_low=slope - margin,
        slope_high=slope + margin,
        slope_bits=slope / (1 if unit == "bits" else math.log(2)),
    )
