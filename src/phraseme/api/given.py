"""The expressions that the user points to: a corpus's annotations, a table's column, or one by name."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import polars as pl

from phraseme.api import rows
from phraseme.errors import InputError
from phraseme.formats.blocks import Values
from phraseme.formats.inputs import Source
from phraseme.identification.locating import locate
from phraseme.options import Locating
from phraseme.text import Expression, Text
from phraseme.text.splitting import split_sentences, split_words

log = logging.getLogger(__name__)

Measured = Callable[[Text, Expression], rows.Record]


class Given:
    def __init__(self, source: Source, options: Locating) -> None:
        self._source, self._options = source, options
        self._counts: dict[int, int] = {}
        self._names: list[str] | None = None
        table, shaped = source.table, source.shaped
        if table and shaped and options.expression is None:
            column = table.strings(table.required("expression", options.expression_column))
            named = shaped.cells.with_columns(name=column.gather(shaped.cells["row"]))
            self._names = named.group_by("text_id").agg(pl.col("name").max()).sort("text_id")["name"].to_list()
        self._locates = self._names is not None or options.expression is not None
        if not self._locates and source.format == "text" and source.conventions["layout"] != "given":
            raise InputError("plain text marks no expressions. Name one with --expression, or use `phraseme find`.")

    def texts(self) -> Iterator[Text]:
        options, missed, marked = self._options, [], False
        for text in self._source.texts:
            text = split_sentences(split_words(text), options.language)
            if self._locates:
                name = self._names[text.id - 1] if self._names else options.expression or ""
                found = locate(text, name, options.language)
                self._counts[text.id] = len(found)
                missed += [text.id] * (not found and self._names is not None)
                kept = {"first": found[:1], "last": found[-1:], "all": found}[options.occurrence]
                text = replace(text, expressions=tuple(Expression(members, name) for members in kept))
            marked |= bool(text.expressions)
            yield text
        if missed:
            log.warning(
                "Texts without their expression: %d, first text %d. Their rows are kept.",
                len(missed),
                missed[0],
            )
        elif not marked:
            log.warning("No text holds a given expression. Name one with --expression, or use `phraseme find`.")

    def tabulate(self, texts: Iterable[Text], added: list[str], measured: Measured) -> Iterator[pl.DataFrame]:
        def records(text: Text) -> list[rows.Record]:
            count = {"occurrences": self._counts.pop(text.id, None)}
            own = [rows.occurrence(text, each) | measured(text, each) | count for each in text.expressions]
            return own or ([count | {rows.PLACE: 0}] if self._locates and (text.words or not text.origin) else [])

        named = [] if self._source.table else ["text_id", "expression", "category"][: 2 if self._locates else 3]
        columns = [*named, "members", "start", "end", *["occurrences"] * self._locates, *added]
        return rows.tabulate(self._source, texts, columns, records)


def on_first_members(text: Text, names: list[str], measured: Measured) -> Values:
    """For a corpus format: each value on its expression's first word, with commas where several begin there."""
    cells: dict[str, list[list[str]]] = {name: [[] for _ in text.words] for name in names}
    for expression in text.expressions:
        record = rows.occurrence(text, expression) | measured(text, expression)
        for name in names:
            cells[name][expression.members[0]].append(rows.cell(record[name]))
    return {name.title().replace("_", ""): [",".join(cell) for cell in column] for name, column in cells.items()}
