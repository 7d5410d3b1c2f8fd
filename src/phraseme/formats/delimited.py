"""CSV and TSV, as spreadsheets save them and as people type them."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from typing import IO

import polars as pl

from phraseme.errors import InputError
from phraseme.formats.files import LONGEST_LINE
from phraseme.formats.table import HEADER_SEARCH, Table, as_text, filled, find_header, from_rows

_SEPARATORS = "\t,;|"
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_FORMULA = r"^\s*[=+\-@]"
_HARMLESS = r"^(?:[-+]?[\d.,]+%?|-+|[+=@])$"
_DECIMALS = 6

Rows = tuple[list[list[str]], Sequence[int]]


def recognised_separator(lines: Sequence[str], named: Collection[str], candidates: str = _SEPARATORS) -> str | None:
    """The separator under which the first lines have the widest header with a name that we know."""
    widths = {}
    for separator in candidates:
        rows = [
            next(csv.reader([line[:50_000].rstrip("\r\n")], delimiter=separator), []) for line in lines[:HEADER_SEARCH]
        ]
        if (at := find_header(rows, named)) is not None and len(rows[at]) > 1:
            widths[separator] = len(rows[at])
    return max(widths, key=widths.__getitem__, default=None)


def read(lines: Iterable[str], file: str, format: str, named: Collection[str]) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    held = list(lines)
    separator = recognised_separator(held, named)
    if separator is None and find_header([[line.strip().strip('"')] for line in held[:HEADER_SEARCH]], named) is None:
        first = "".join(held[:3])
        separator = max(_SEPARATORS if format == "tsv" else ",;\t|", key=first.count)
    if separator is None:
        rows = _one_column(held, file, format)
    else:
        rows = _tab_separated(held, file) if separator == "\t" else _quoted(held, separator, file)
    return from_rows(*rows, file, named, ragged=False)


def _quoted(lines: Sequence[str], separator: str, file: str) -> Rows:
    reader = csv.reader(lines, delimiter=separator, strict=True)
    rows, starts = [], [1]
    try:
        for row in reader:
            rows.append(row)
            starts.append(reader.line_num + 1)
    except csv.Error:
        message = "a cell opens with a quote that does not end it. Wrap the cell in quotes, and double those inside."
        raise InputError(message, file, starts[-1]) from None
    return rows, starts[:-1]


def _one_column(lines: Sequence[str], file: str, format: str) -> Rows:
    """Where it is not strict CSV, a line is a cell: a comma in a sentence then needs no quotes."""
    if format == "csv":
        with suppress(InputError):
            rows = _quoted(lines, ",", file)
            if all(len(row) <= 1 for row in rows[0]):
                return rows
    return _tab_separated(lines, file)


def _tab_separated(lines: Sequence[str], file: str) -> Rows:
    """Some programs quote TSV as they do CSV. For the rest, a quote is a character like any other."""
    rows = [line.rstrip("\r\n").split("\t") for line in lines]
    literal: Rows = (rows, range(1, len(rows) + 1))
    with_quotes = [cell for line, row in zip(lines, rows, strict=True) if '"' in line for cell in row if '"' in cell]
    if not with_quotes:
        return literal
    if all(_QUOTED.fullmatch(cell) for cell in with_quotes):
        needed = any(re.search('[",;]', cell[1:-1]) for cell in with_quotes)
        habitual = any(cell.startswith('"') for cell in next(row for row in rows if filled(row)))
        return _quoted(lines, "\t", file) if needed or habitual or len(with_quotes) >= len(rows) - 1 else literal
    # Only a quoted cell with a tab or a line break inside leaves rows of unequal width.
    try:
        parsed = _quoted(lines, "\t", file)
    except InputError:
        return literal
    widths = [{len(row) for row in reading if row and row != [""]} for reading in (rows, parsed[0])]
    return parsed if len(widths[1]) < len(widths[0]) else literal


def flat(column: pl.Series, added: bool) -> pl.Series:
    """A column for a file whose cells hold one value. Our lists are parted by spaces."""
    if isinstance(column.dtype, pl.List) and added:
        item = pl.element().round(_DECIMALS) if column.dtype.inner == pl.Float64 else pl.element()
        return column.list.eval(item.cast(pl.String).fill_null("NA")).list.join(" ")
    return column.round(_DECIMALS) if added and column.dtype.is_float() else column


def write(frames: Iterable[pl.DataFrame], stream: IO[bytes], format: str, own: int, headers: dict[str, str]) -> None:
    """The first `own` columns are the user's, and stay exact."""
    separator = "," if format == "csv" else "\t"
    for number, frame in enumerate(frames):
        columns = []
        for place, column in enumerate(frame):
            if format == "csv" and place >= own and column.dtype == pl.String:
                runs = column.str.contains(_FORMULA) & ~column.str.contains(_HARMLESS)
                column = ("'" + column).zip_with(runs.fill_null(False), column).rename(column.name)
            column = flat(column, place >= own)
            columns.append(column if column.dtype.is_numeric() or column.dtype == pl.Boolean else as_text(column))
        if not number:
            header = io.StringIO()
            csv.writer(header, delimiter=separator, lineterminator="\n").writerow(
                headers.get(n, n) for n in frame.columns
            )
            stream.write(header.getvalue().encode())
        stream.write(pl.DataFrame(columns).write_csv(include_header=False, separator=separator).encode())
        stream.flush()
