"""The texts in a table: a sentence per row, a region per row or column, or a word per row."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import polars as pl

from phraseme.formats.gathering import gather_texts
from phraseme.formats.table import REGION_COLUMN, Table, key
from phraseme.options import Opening, Reading, listed
from phraseme.text import Text, Word
from phraseme.text.spacing import Join, join_words
from phraseme.text.splitting import split_on_whitespace

Shape = Literal["sentences", "words", "regions"]


@dataclass(frozen=True)
class Shaped:
    """`cells` says where each cell went: its `row`, `column` and `text_id`, and the `part` of that text."""

    shape: Shape
    columns: list[str]
    texts: Iterable[Text]
    cells: pl.DataFrame


def column_names(options: Opening) -> list[str]:
    """The columns that the options name, by which a header can be told from a title."""
    given = [
        value for name, value in vars(options).items() if value and name.endswith(("_column", "group_by", "order_by"))
    ]
    return [name for value in given for name in [*listed(value), *([value] if isinstance(value, str) else value)]]


def choose(table: Table, options: Reading) -> tuple[Shape, list[str]]:
    """The shape of a table, and the columns that hold its language."""
    if options.word_column:
        return "words", [table.named(options.word_column, "--word-column")]
    if options.region_column:
        return "regions", table.all_named(options.region_column, "--region-column")
    in_parts = bool(options.order_by or table.usual("region"))
    if options.text_column:
        columns = table.all_named(options.text_column, "--text-column")
        return (
            "regions" if len(columns) == 1 and in_parts and _has_groups(table, options, columns) else "sentences"
        ), columns
    texts, words = table.usual("text"), table.usual("word")
    phrases = [name for name in texts if table.strings(name).str.contains(r"\S\s+\S").any()]
    if words and phrases:
        problem = f"could have a sentence per row, in {phrases[0]}, or a word per row, in {words[0]}."
        raise table.unclear(problem, "--text-column or --word-column")
    if words:
        return "words", [table.required("word", None)]
    numbered = {name: int(match[1]) for name in table.frame.columns if (match := REGION_COLUMN.fullmatch(key(name)))}
    if len(numbered) > 1 and (not texts or all(key(name).startswith("region") for name in numbered)):
        return "regions", sorted(numbered, key=numbered.__getitem__)
    if not texts and table.usual("region"):
        return "regions", [table.required("region", None)]
    columns = phrases if len(phrases) == 1 else [table.required("text", None)]
    return ("regions" if in_parts and _has_groups(table, options, columns) else "sentences"), columns


def _has_groups(table: Table, options: Reading, columns: Sequence[str]) -> bool:
    """Whether an item's rows differ, as regions do. A sheet may repeat the whole sentence for each region."""
    groups = table.all_named(options.group_by, "--group-by") or table.usual("item")
    frame = pl.DataFrame([table.strings(name) for name in dict.fromkeys([*groups, *columns])])
    return bool(groups) and frame.n_unique() > frame.select(groups).n_unique()


def shape_table(table: Table, options: Reading, preceding_column: str | None = None) -> Shaped:
    shape, columns = choose(table, options)
    if not any(table.strings(name).str.strip_chars().str.len_bytes().sum() for name in columns):
        raise table.error(f"the column {columns[0]} is empty. Name one that holds text.")
    before = table.strings(table.named(preceding_column, "--preceding-column")) if preceding_column else None
    if shape != "sentences" and len(columns) == 1:
        versions, cells = gather_texts(table, columns[0], options, before)
        texts: Iterable[Text] = [
            _joined(number, parts, shape, options.join, preceding)
            for number, (preceding, parts) in enumerate(versions, 1)
        ]
        return Shaped(shape, columns, texts, cells.with_columns(column=pl.lit(columns[0])))
    index = pl.int_range(table.frame.height * len(columns))
    row, part = index // len(columns), index % len(columns)
    cells = pl.select(
        row=row,
        column=pl.lit(pl.Series(columns)).gather(part),
        text_id=(index if shape == "sentences" else row) + 1,
        part=part,
    )
    return Shaped(shape, columns, _by_row(table, columns, shape, options.join, before), cells)


def _by_row(table: Table, columns: Sequence[str], shape: Shape, join: Join, before: pl.Series | None) -> Iterator[Text]:
    for row, cells in enumerate(zip(*(table.strings(name) for name in columns), strict=True)):
        preceding = "" if before is None else before[row]
        if shape == "regions":
            yield _joined(row + 1, cells, shape, join, preceding)
        else:
            for number, cell in enumerate(cells, row * len(columns) + 1):
                yield Text(number, cell, preceding=preceding, file=table.file)


def _joined(number: int, parts: Sequence[str], shape: Shape, join: Join, preceding: str) -> Text:
    """The text of these words or regions. Its origin gives the part that each word came from."""
    kept = {index: part.strip() for index, part in enumerate(parts) if part.strip()}
    content, wholes = join_words(list(kept.values()), join)
    words, origin = [], []
    for index, whole in zip(kept, wholes, strict=True):
        pieces = (
            split_on_whitespace(Text(number, whole.form)).words
            if shape == "regions"
            else [Word(whole.form, 0, len(whole.form))]
        )
        words += [Word(piece.form, whole.start + piece.start, whole.start + piece.end) for piece in pieces]
        origin += [index] * len(pieces)
    return Text(number, content, tuple(words), preceding=preceding, origin=tuple(origin))
