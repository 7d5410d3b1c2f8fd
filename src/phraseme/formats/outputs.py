"""Writing a job's result in the format that the user asked for."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import polars as pl

from phraseme._version import __version__
from phraseme.errors import InputError
from phraseme.formats import corpus, delimited, jsonl, parquet, xlsx
from phraseme.formats.blocks import Values
from phraseme.formats.files import extension
from phraseme.formats.inputs import EXTENSIONS, TABLES, Source
from phraseme.formats.table import Table, of_one_type
from phraseme.text import Text

ROW = "\0row"  # in a frame of added columns: the row of the user's table that they belong to


@dataclass(frozen=True)
class Result:
    """A job under way. Its texts can be gone through once, as they are or as rows."""

    source: Source
    conventions: dict[str, str]
    texts: Iterable[Text]
    tabulate: Callable[[Iterable[Text]], Iterator[pl.DataFrame]]
    values: Callable[[Text], Values] = lambda _: {}  # what a corpus format gets for each word
    marks_expressions: bool = False
    roles: dict[str, str] = field(default_factory=dict)  # the columns that hold a judge's input
    unreadable: Sequence[InputError] = ()  # what a long run left out; complete once the texts are gone through

    @classmethod
    def of_frame(cls, frame: pl.DataFrame, conventions: dict[str, str], table: Table | None = None) -> "Result":
        """The result of a job that has rows and no texts."""
        return cls(Source((), "frame", table=table), conventions, (), lambda _: iter([frame]))

    @property
    def signature(self) -> str:
        parts = self.conventions | self.source.conventions | {"version": __version__}
        return "|".join(f"{name}:{value}" for name, value in parts.items())

    def frames(self, one_type: bool) -> Iterator[pl.DataFrame]:
        """Batches of rows, the user's own columns first."""
        table = self.source.table
        own = None if table is None else of_one_type(table.frame) if one_type else table.frame
        for added in self.tabulate(self.texts):
            yield added if own is None else own[added[ROW]].hstack(renamed(added, own.columns))


def renamed(added: pl.DataFrame, taken: Iterable[str]) -> pl.DataFrame:
    """Our columns, with a prefix on any whose name the user's table has."""
    used = {name.strip().casefold() for name in taken}
    names = {}
    for name in added.drop(ROW).columns:
        names[name] = name
        while names[name].casefold() in used:
            names[name] = f"phraseme_{names[name]}"
    return added.drop(ROW).rename(names)


def output_format(path: Path | None, to: str | None, input_format: str) -> str:
    """By `--to`, else by the extension. Where that names none, a corpus stays in its own format."""
    format = to or (path and EXTENSIONS.get(extension(path)))
    if path and format in (None, "text") and input_format in corpus.FORMATS:
        format = input_format
    if format == "conllulex":
        raise InputError("phraseme reads .conllulex but does not write it. Write .cupt, .conllu or a table.")
    if format in TABLES or format in corpus.FORMATS:
        return str(format)
    if path and extension(path) not in ("", "txt", "out"):
        known = ", ".join(f".{name}" for name in (*TABLES, "conllu", "cupt", "dimsum", "vrt", "html"))
        raise InputError(f"its extension names no format. Use one of {known}, or --to.", path)
    return "tsv"


def write(result: Result, stream: IO[bytes], format: str) -> None:
    if format in corpus.FORMATS:
        if result.texts == ():
            raise InputError(f"this result is a table, which {format} cannot hold. Write .tsv, .csv or .xlsx.")
        marks, values, signature = result.marks_expressions, result.values, result.signature
        for lines in corpus.write(result.texts, format, expressions=marks, values=values, signature=signature):
            stream.write(lines.encode())
        return
    table = result.source.table or Table(pl.DataFrame())
    frames = result.frames(one_type=format == "parquet")
    if format == "parquet":
        parquet.write(frames, stream, result.signature)
    elif format == "xlsx":
        xlsx.write(frames, stream, table.frame.width, table.headers, result.signature)
    elif format == "jsonl":
        jsonl.write(frames, stream)
    else:
        delimited.write(frames, stream, format, table.frame.width, table.headers)
