"""Excel workbooks, with the type of each cell kept."""

import datetime
import io
import logging
import warnings
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable
from typing import IO, Any

import polars as pl

from phraseme.errors import InputError
from phraseme.formats.delimited import flat
from phraseme.formats.table import Table, cell_text, filled, from_rows

log = logging.getLogger(__name__)

LARGEST_UNPACKED = 1_000_000_000  # bytes
MOST_CELLS = 30_000_000
_MOST_ROWS, _LONGEST_CELL = 1_048_576, 32_767


def read(
    content: bytes, file: str, sheet: str | None, named: Collection[str], check: Callable[[Table], object]
) -> Table:
    """The named sheet, or else the only one that `check` does not refuse."""
    sheets = _sheets(content, file, sheet)
    tables, refusals = {}, []
    for name, rows in sheets.items():
        try:
            place = file if len(sheets) == 1 else f"{file}, sheet '{name}'"
            table = from_rows(rows, range(1, len(rows) + 1), place, named, ragged=True)
            if len(sheets) > 1:
                check(table)
            tables[name] = table
        except InputError as error:
            refusals.append(error)
    if not tables:
        raise refusals[0] if refusals else InputError("is empty. Give a table with a header row.", file)
    if len(tables) > 1:
        raise InputError(f"several sheets could be meant. Choose one with --sheet: {'; '.join(tables)}.", file)
    if len(sheets) > 1:
        log.info("%s: reading the sheet '%s', the only one with the columns needed.", file, *tables)
    return next(iter(tables.values()))


def _sheets(content: bytes, file: str, wanted: str | None) -> dict[str, list[list[Any]]]:
    import openpyxl

    def open_book(values: bool) -> Any:
        return openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=values)

    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist()) > LARGEST_UNPACKED:
            raise InputError("unpacks to more than 1 GB. Save the sheet as CSV.", file)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which we do not read
            book = open_book(values=False)
            names = [sheet.title for sheet in book.worksheets]
            chosen = [name for name in names if wanted is None or name.casefold() == wanted.casefold()]
            if not chosen:
                raise InputError(f"has no sheet '{wanted}'. Its sheets are: {'; '.join(names)}.", file)
            sheets = {name: _rows(book[name], lambda: open_book(values=True), file) for name in chosen}
    except (zipfile.BadZipFile, zlib.error, LookupError, ValueError, SyntaxError, OSError, TypeError):
        raise InputError("is not a whole .xlsx workbook. Save it again as .xlsx or CSV.", file) from None
    return {name: rows for name, rows in sheets.items() if any(map(filled, rows))}


def _rows(sheet: Any, with_values: Callable[[], Any], file: str) -> list[list[Any]]:
    sheet.reset_dimensions()  # some programs state them wrongly, which would cut the sheet short
    rows, formulas, cells = [], [], 0
    for row in sheet.iter_rows():
        rows.append([cell.value for cell in row])
        formulas += [(len(rows) - 1, place) for place, cell in enumerate(row) if cell.data_type == "f"]
        if (cells := cells + len(row) + 1) > MOST_CELLS:
            raise InputError(f"has more than {MOST_CELLS:,} cells in a sheet. Save it as CSV.", file)
    if formulas:
        computed = with_values()[sheet.title]
        computed.reset_dimensions()
        results = [list(row) for row in computed.iter_rows()]
        for number, place in formulas:
            cell = results[number][place]
            if cell.value is not None or cell.data_type != "n":  # a formula never computed stays as its text
                rows[number][place] = cell.value
    return rows


def write(frames: Iterable[pl.DataFrame], stream: IO[bytes], own: int, headers: dict[str, str], signature: str) -> None:
    import xlsxwriter

    settings = {"constant_memory": True, "nan_inf_to_errors": True, "remove_timezone": True}
    with xlsxwriter.Workbook(stream, settings) as book:
        book.set_properties({"comments": signature})
        sheet, plain = book.add_worksheet(), book.add_format()
        sheet.freeze_panes(1, 0)
        dates = {
            datetime.datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
            datetime.date: book.add_format({"num_format": "yyyy-mm-dd"}),
            datetime.time: book.add_format({"num_format": "hh:mm:ss"}),
            datetime.timedelta: book.add_format({"num_format": "[h]:mm:ss"}),
        }
        number = 0
        for frame in frames:
            rows = pl.DataFrame([flat(column, place >= own) for place, column in enumerate(frame)]).rows()
            for row in rows if number else [tuple(headers.get(name, name) for name in frame.columns), *rows]:
                if number >= _MOST_ROWS:
                    raise InputError(f"a sheet holds only {_MOST_ROWS:,} rows. Write .parquet or .tsv.")
                for place, value in enumerate(row):
                    if type(value) in dates:
                        sheet.write_datetime(number, place, value, dates[type(value)])
                    elif isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**15):
                        sheet.write(number, place, value)
                    elif text := cell_text(value):
                        _write_text(sheet, number, place, text, plain)
                number += 1


def _write_text(sheet: Any, row: int, column: int, text: str, plain: Any) -> None:
    if len(text) > _LONGEST_CELL:
        raise InputError(f"row {row + 1} has a cell past Excel's {_LONGEST_CELL:,} characters. Write .tsv.")
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup
        sheet.write_rich_string(row, column, text[0], plain, text[1:])
    else:
        sheet.write_string(row, column, text)
