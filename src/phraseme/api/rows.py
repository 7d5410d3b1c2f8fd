"""Texts as batches of rows, tied to the rows of the user's table where there is one."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import polars as pl

from phraseme.formats.inputs import Source
from phraseme.formats.outputs import ROW
from phraseme.streams import chunks
from phraseme.text import Expression, Text

Record = dict[str, Any]
PLACE = "\0word"  # in a record: the index of the word that it belongs to

TYPES: Mapping[str, Any] = {
    **dict.fromkeys(["text_id", "word_id", "start", "end", "length", "words", "occurrences", "part"], pl.Int64),
    **dict.fromkeys(["word", "subword", "expression", "lemma", "category", "file"], pl.String),
    "members": pl.List(pl.Int64),
    "surprisals": pl.List(pl.Float64),
    "shared_token": pl.Boolean,
}
_ROWS_AT_ONCE = 4000


def occurrence(text: Text, expression: Expression) -> Record:
    members = expression.members
    return {
        PLACE: members[0],
        "expression": text.spelling(members),
        "members": [member + 1 for member in members],
        "start": text.words[members[0]].start,
        "end": text.words[members[-1]].end,
        "surprisals": list(expression.surprisals),
        **{
            name: getattr(expression, name)
            for name in ("lemma", "category", "confidence", "idiomatic", "slope", "delta")
        },
    }


def cell(value: object) -> str:
    """A value as a corpus format holds it."""
    return (
        "" if value is None else "Yes" if value is True else f"{value:.4f}" if isinstance(value, float) else str(value)
    )


def schema(columns: Iterable[str]) -> dict[str, Any]:
    return {name: TYPES.get(name.split("_lag")[0], pl.Float64) for name in columns}


def tabulate(
    source: Source, texts: Iterable[Text], columns: list[str], records: Callable[[Text], Iterable[Record]]
) -> Iterator[pl.DataFrame]:
    """A row for each record. A row of the user's that has no record stays, with nothing in our columns."""
    shaped = source.shaped
    in_parts = shaped is not None and shaped.shape != "sentences"
    columns = ["file"] * source.is_folder + columns
    types = schema(dict.fromkeys(["text_id", *columns, *["part"] * in_parts]))

    def rows() -> Iterator[Record]:
        for text in texts:
            own = list(records(text)) or ([{}] if shaped and not in_parts else [])
            for record in own:
                yield record | {
                    "text_id": text.id,
                    "file": text.file,
                    "part": in_parts and text.origin[record[PLACE]],
                }

    def frames() -> Iterator[pl.DataFrame]:
        batch: list[Record] = []
        for batch in chunks(rows(), _ROWS_AT_ONCE):
            yield pl.DataFrame({name: [record.get(name) for record in batch] for name in types}, types)
        if not batch:
            yield pl.DataFrame(schema=types)

    if shaped is None:
        yield from (frame.select(columns) for frame in frames())
    elif not in_parts:
        for frame in frames():
            cells = shaped.cells[frame["text_id"] - 1]
            named = [cells["column"].rename("text_column")] if len(shaped.columns) > 1 else []
            yield pl.DataFrame([cells["row"].rename(ROW), *named, *frame.select(columns)])
    else:
        placed = shaped.cells.join(pl.concat(frames()), on=["text_id", "part"], maintain_order="left_right")
        every_row = shaped.cells.select("row", "text_id").unique(maintain_order=True)
        joined = every_row.join(placed, on=["row", "text_id"], how="left", maintain_order="left_right")
        yield joined.select(pl.col("row").alias(ROW), *columns)
