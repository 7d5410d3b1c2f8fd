"""A user's table: its cells as typed, and its columns by their usual names."""

import json
import logging
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

import polars as pl

from phraseme.errors import InputError
from phraseme.options import Names, listed

log = logging.getLogger(__name__)

Row = Sequence[Any]
HEADER_SEARCH = 40  # rows
_MOST_TITLES = 10
_SENTENCE = re.compile(r" [^ ]+ [^ ]+ [^ ]+[.!]$")

USUAL = {
    "text": ("sentence", "text", "target", "stimulus"),
    "word": ("word", "token", "ialabel"),
    "region": ("region",),
    "expression": ("expression", "mwe", "lemma", "idiom", "phrase"),
    "item": (
        *("item", "itemid", "itemno", "itemnumber", "textid", "sentenceid", "sentid", "story", "storyid"),
        *("condition", "cond"),
    ),
    "trial": ("trial", "trialid", "trialindex", "trialnumber", "passage", "paragraph", "sent"),
    "position": (
        *("position", "pos", "wordid", "wordpos", "wordposition", "wordnumber", "wordnum", "wordindex"),
        *("zone", "iaid", "regionnumber", "regionid"),
    ),
    "participant": (
        *("participant", "participantid", "subject", "subjectid", "subj", "subjid", "reader", "workerid"),
        "recordingsessionlabel",
    ),
    "definition": ("definition", "gloss"),
    "hypernym": ("hypernym", "hypernyms"),
    "category": ("category",),
    "condition": ("condition", "cond"),
    "label": ("label", "class", "idiomatic", "usage", "lexicalised", "lexicalized"),
}
REGION_COLUMN = re.compile(r"(?:region|reg|r)(\d+)")


def key(name: object) -> str:
    """A column's name without its case, spaces or underscores."""
    return re.sub(r"[\s_.-]", "", str(name)).casefold()


def names_a_column(cell: object, named: Collection[str]) -> bool:
    name = key(cell)
    usual = any(name in names for names in USUAL.values()) or REGION_COLUMN.fullmatch(name)
    return bool(usual) or name in map(key, named)


@dataclass(frozen=True)
class Table:
    """A column that mixes types has the type Object. `headers` has the real name of a blank or repeated one."""

    frame: pl.DataFrame
    file: str | None = None
    headers: dict[str, str] = field(default_factory=dict)
    lines: Sequence[int] = ()

    def error(self, message: str, row: int | None = None) -> InputError:
        if row is not None and not self.lines:
            message = f"row {row + 1}: {message}"
        return InputError(message, self.file, self.lines[row] if row is not None and self.lines else None)

    def unclear(self, problem: str, flag: str, row: int | None = None) -> InputError:
        return self.error(f"{problem} Name it with {flag}. The columns are: {', '.join(self.frame.columns)}.", row)

    def named(self, name: str, flag: str) -> str:
        alike = [name] if name in self.frame.columns else [c for c in self.frame.columns if key(c) == key(name)]
        if len(alike) != 1:
            raise self.unclear(f"has {'several columns' if alike else 'no column'} called '{name}'.", flag)
        return alike[0]

    def all_named(self, names: Names, flag: str) -> list[str]:
        given = [names] if isinstance(names, str) else names
        parts = [part for name in given for part in ([name] if name in self.frame.columns else listed(name))]
        return list(dict.fromkeys(self.named(part, flag) for part in parts))

    def usual(self, role: str) -> list[str]:
        return [name for name in self.frame.columns if key(self.headers.get(name, name)) in USUAL[role]]

    def optional(self, role: str, given: str | None) -> str | None:
        flag = f"--{role}-column"
        if given is not None:
            return self.named(given, flag)
        found = self.usual(role)
        found = [name for name in found if key(name) == role] or found
        if len(found) > 1:
            raise self.unclear(f"{' or '.join(found)} could be the {role} column.", flag)
        return found[0] if found else None

    def required(self, role: str, given: str | None) -> str:
        if (found := self.optional(role, given)) is None:
            raise self.unclear(f"has no {role} column with a usual name.", f"--{role}-column")
        return found

    def strings(self, name: str) -> pl.Series:
        """A column as text, with empty strings for what is missing."""
        return as_text(self.frame[name]).fill_null("")


def cell_text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, bool | list | dict) else str(value)


def as_text(column: pl.Series) -> pl.Series:
    if column.dtype == pl.String or column.dtype.is_integer():
        return column.cast(pl.String)
    return pl.Series(column.name, [cell_text(value) for value in column.to_list()], dtype=pl.String)


def of_one_type(frame: pl.DataFrame) -> pl.DataFrame:
    """For holders that give a column one type: mixed numbers become floats, and other mixtures text."""
    settled = []
    for column in frame:
        if column.dtype == pl.Object:
            values = column.to_list()
            numeric = all(type(v) is float or v is None or (type(v) is int and abs(v) < 2**53) for v in values)
            settled.append(pl.Series(column.name, values, pl.Float64, strict=False) if numeric else as_text(column))
    return frame.with_columns(settled)


def typed_column(name: str, values: Sequence[Any]) -> pl.Series:
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {str}:
        return pl.Series(name, values, dtype=pl.String)
    huge = kinds == {int} and any(value is not None and abs(value) >= 2**63 for value in values)
    mixed = len(kinds) > 1 or kinds <= {list, dict} or huge
    return pl.Series(name, list(values), dtype=pl.Object if mixed else None)


def filled(row: Row) -> int:
    return sum(cell is not None and (not isinstance(cell, str) or bool(cell.strip())) for cell in row)


def find_header(rows: Sequence[Row], named: Collection[str]) -> int | None:
    """The first row with a column name that we know, under nothing but a few narrower rows of titles."""
    widths = [filled(row) for row in rows[:HEADER_SEARCH]]
    for index, row in enumerate(rows[:HEADER_SEARCH]):
        titles = [width for width in widths[:index] if width]
        if len(titles) > _MOST_TITLES or any(width > 1 and width >= widths[index] for width in titles):
            continue
        has_sentence = any(isinstance(cell, str) and _SENTENCE.search(cell) for cell in row)
        if not has_sentence and 2 * widths[index] >= max(widths) and any(names_a_column(cell, named) for cell in row):
            return index
    return None


def from_rows(rows: Sequence[Row], lines: Iterable[int], file: str, named: Collection[str], ragged: bool) -> Table:
    """`ragged` allows cells beyond the header's last, which in a text file mean that a row is broken."""
    numbered = [
        (row, line)
        for row, line in zip(rows, lines, strict=True)
        if (row and row[0] and filled(row[:1])) or filled(row)
    ]
    if not numbered:
        raise InputError("is empty. Give a table with a header row.", file)
    first = [row for row, _ in numbered[:HEADER_SEARCH]]
    at = find_header(first, named)
    if at is None:
        at = next(index for index, row in enumerate(first) if 2 * filled(row) > max(map(filled, first)))
    if at:
        log.info("%s: the header is line %d. What stands above it is no part of the table.", file, numbered[at][1])
    header, body = [cell_text(cell) or "" for cell in first[at]], numbered[at + 1 :]
    if not body:
        raise InputError("has a header and no rows. Add some, or use --format text for plain text.", file)
    for row, line in body if not ragged else ():
        if len(row) > len(header) and filled(row[len(header) :]):
            message = f"has {len(row)} cells, but the header has {len(header)}. Quote cells that hold the separator."
            raise InputError(message, file, line)
    columns, headers = {}, {}
    for number, (title, cells) in enumerate(zip_longest(header, zip_longest(*(row for row, _ in body))), 1):
        cells = cells or (None,) * len(body)
        if not (title and title.strip()) and not filled(cells):
            continue
        name = title or f"column_{number}"
        while name in columns or (name != title and name in header):
            name += f"_{number}"
        if name != title:
            headers[name] = title or ""
        column = typed_column(name, cells)
        columns[name] = column.replace("", None) if column.dtype == pl.String else column
    return Table(pl.DataFrame(list(columns.values())), file, headers, [line for _, line in body])
