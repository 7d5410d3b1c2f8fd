"""Opening whatever the user hands over, as a table or as a stream of texts."""

import io
import logging
import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Union, get_args

import polars as pl

from phraseme import progress
from phraseme.errors import InputError, Skip, refuse, skipping
from phraseme.formats import conllu, corpus, delimited, dimsum, jsonl, parquet, plain, vrt, xlsx
from phraseme.formats.files import NOT_TEXT, STDIN, extension, name_of, open_bytes, read_lines
from phraseme.formats.shapes import Shaped, choose, column_names, shape_table
from phraseme.formats.table import Table, as_text, cell_text
from phraseme.options import Format, Opening, Reading, TableFormat
from phraseme.text import Text
from phraseme.text.splitting import check_spacing

if TYPE_CHECKING:
    import pandas

log = logging.getLogger(__name__)

Input: TypeAlias = Union[str, Iterable[str], Iterable[Text], "PathLike[str]", pl.DataFrame, "pandas.DataFrame"]
TABLES = get_args(TableFormat)
EXTENSIONS = {name: name for name in get_args(Format)} | {
    "ndjson": "jsonl",
    "vert": "vrt",
    "tab": "tsv",
    "xlsm": "xlsx",
}
_UNREAD = {"xls", "ods", "doc", "docx", "odt", "pdf", "rtf", "zip", "bz2"}
_SNIFFED_LINES = 200
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Source:
    texts: Iterable[Text]
    format: str = "text"
    conventions: dict[str, str] = field(default_factory=dict)
    table: Table | None = None
    shaped: Shaped | None = None
    is_folder: bool = False

    @property
    def is_split(self) -> bool:
        return "join" in self.conventions


def is_pandas(value: object) -> bool:
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame)


def open_source(given: Input, options: Reading, skip: Skip = refuse) -> Source:
    """Where `skip` lets an error pass, the text or the file that has it is left out."""
    if isinstance(given, str):
        layout, contents = plain.read(io.StringIO(given.removeprefix("\ufeff"), newline=""), options.layout)
        if not given.strip():
            raise InputError("the text is empty. Give at least one word.")
        return Source(_numbered(contents, len(given)), conventions={"layout": layout})
    if isinstance(given, PathLike):
        return _open_path(Path(given), options, skip)
    if isinstance(given, pl.DataFrame) or is_pandas(given):
        return _table_source(frame_table(given), "frame", options)
    if not isinstance(given, Iterable) or isinstance(given, bytes | dict):
        raise InputError(f"cannot read a {type(given).__name__}. Give a string, strings, a Path or a data frame.")
    return Source(_numbered(given, None), conventions={"layout": "given"})


def frame_table(frame: Any) -> Table:
    """A pandas frame is only read here, as text: its own rows are what the user gets back."""
    if not len(frame):
        raise InputError("the data frame has no rows.")
    if isinstance(frame, pl.DataFrame):
        return Table(frame)
    if not frame.columns.is_unique:
        raise InputError("the data frame has two columns of one name. Rename one.")
    cells = {str(name): column.astype(object).where(column.notna(), None) for name, column in frame.items()}
    return Table(pl.DataFrame([pl.Series(name, list(map(cell_text, c)), pl.String) for name, c in cells.items()]))


def _numbered(items: Iterable[Any], size: int | None, keep_ids: bool = True) -> Iterator[Text]:
    done = 0
    for number, item in enumerate(items, 1):
        if not isinstance(item, str | Text):
            raise InputError(f"text {number} is {item!r}, not a string. Give each text as one string.")
        if isinstance(item, str) and not item.isascii() and _SURROGATE.search(item):
            raise InputError(f"text {number} holds bytes that are not UTF-8. Convert it first.")
        text = Text(number, item) if isinstance(item, str) else item if keep_ids else replace(item, id=number)
        progress.report("Reading", done, size)
        done += len(text.content) + 1
        yield text
    progress.report("Reading", done, done)


def _table_source(table: Table, format: str, options: Reading) -> Source:
    shaped = shape_table(table, options, getattr(options, "preceding_column", None))
    conventions: dict[str, str] = {"layout": shaped.shape}
    if shaped.shape != "sentences":
        conventions["join"] = options.join
    size = sum(int(table.strings(name).str.len_chars().sum()) for name in shaped.columns)
    return Source(
        _numbered(shaped.texts, size if shaped.shape == "sentences" else None),
        format,
        conventions,
        table,
        shaped,
    )


def sniff(path: Path, options: Opening, named: Collection[str], skip: Skip = refuse) -> tuple[str, Iterator[str]]:
    """A file's format, and its lines if it is text."""
    suffix = extension(path)
    if suffix in _UNREAD and not options.format:
        raise InputError(f"phraseme does not read .{suffix} files. Save it as .txt, .csv or .xlsx.", path)
    format = options.format or EXTENSIONS.get(suffix)
    if format in ("xlsx", "parquet"):
        return format, iter(())
    lines = read_lines(path, options.encoding, skip)
    head = list(islice(lines, _SNIFFED_LINES))
    if not any(line.strip() for line in head) and len(head) < _SNIFFED_LINES:
        raise InputError("is empty. Give a file with some text in it.", name_of(path))
    if not options.format and format in (None, "conllu", "tsv"):
        format = _from_lines(head, named, "\t" if suffix == "txt" else "\t,;", format)
    return format or "text", chain(head, lines)


def _from_lines(head: Sequence[str], named: Collection[str], separators: str, suggested: str | None) -> str | None:
    if dimsum.recognises(head):
        return "dimsum"
    if shown := conllu.dialect(head) or suggested:
        return shown
    if jsonl.recognises(head):
        return "jsonl"
    if vrt.recognises(head):
        return "vrt"
    # Prose has a space after its commas, and a header has none.
    possible = ["prose" if "\t" not in line and re.search("[,;] ", line) else line for line in head]
    separator = delimited.recognised_separator(possible, named, separators)
    return separator and ("tsv" if separator == "\t" else "csv")


def read_table(
    path: Path,
    format: str,
    lines: Iterable[str],
    options: Opening,
    named: Collection[str],
    check: Callable[[Table], object],
    skip: Skip = refuse,
) -> Table:
    file = name_of(path)
    if format in ("xlsx", "parquet"):
        with open_bytes(path) as stream:
            content = stream.read()
        return (
            parquet.read(content, file)
            if format == "parquet"
            else xlsx.read(content, file, options.sheet, named, check)
        )
    if format == "jsonl":
        return jsonl.read(("" if NOT_TEXT.search(line) else line for line in lines), file, skip)
    if any(map(NOT_TEXT.search, lines := list(lines))):
        raise InputError("has lines that cannot be read, so its rows cannot be told apart.", file)
    return delimited.read(lines, file, format, named)


def _open_file(path: Path, options: Reading, skip: Skip) -> Source:
    named = column_names(options)
    format, lines = sniff(path, options, named, skip)
    file = name_of(path)
    if format in TABLES:
        table = read_table(path, format, lines, options, named, lambda table: choose(table, options), skip)
        return Source((), format, table=table)
    if named:
        raise InputError(f"was read as {format}, which has no columns. For a table add --format csv or tsv.", file)
    if format in corpus.FORMATS:
        texts = corpus.read(lines, file, format, options.join, skip)
        if (first := next(texts, None)) is None:
            raise InputError(f"has no words in the {format} format. Check --format.", file)
        return Source(chain([first], texts), format, {"layout": "sentences", "join": options.join})
    layout, contents = plain.read(lines, options.layout)
    return Source((Text(0, content, file=file) for content in contents), format, {"layout": layout})


def _open_path(path: Path, options: Reading, skip: Skip) -> Source:
    is_folder = path != STDIN and path.is_dir()
    paths = filled_files(path)

    def readable() -> Iterator[tuple[Path, Source]]:
        for each in paths:
            with skipping(skip if is_folder else refuse):
                yield each, _open_file(each, options, skip)

    files = readable()
    model, first = next(files, (path, None))
    if first is None:
        raise InputError("has no file that can be read.", path)

    def alike() -> Iterator[Source]:
        yield first
        for other, source in files:
            if (source.table is None, source.is_split) == (first.table is None, first.is_split):
                yield source
            else:
                message = f"is {source.format}, but {model.name} is {first.format}. Keep one kind in a folder."
                skip(InputError(message, other))

    def all_texts() -> Iterator[Text]:
        for source in alike():
            with skipping(skip):
                yield from source.texts

    if first.table is not None:
        table = _stacked([source.table for source in alike() if source.table], path) if is_folder else first.table
        return _table_source(table, first.format, options)
    by_file = is_folder and first.format == "text" and not options.layout
    sized = first.format == "text" and all(each.is_file() and each.suffix not in (".gz", ".xz") for each in paths)
    size = sum(each.stat().st_size for each in paths) if sized else None
    texts = _numbered(all_texts(), size, keep_ids=False)
    return Source(
        texts if skip is refuse else _sound(texts, skip),
        first.format,
        first.conventions | ({"layout": "by file"} if by_file else {}),
        is_folder=is_folder,
    )


def _sound(texts: Iterable[Text], skip: Skip) -> Iterator[Text]:
    """Less those with a line that was reported as unreadable, and those that no job would take."""
    for text in texts:
        if not any(map(NOT_TEXT.search, getattr(text.origin, "lines", [text.content]))):
            with skipping(skip):
                check_spacing(text)
                yield text


def files_of(path: Path) -> list[Path]:
    """The file itself, or a folder's visible files."""
    if path == STDIN or not path.is_dir():
        return [path]
    found = [each for each in sorted(path.rglob("*")) if each.is_file()]
    return [each for each in found if not any(part.startswith((".", "~$")) for part in each.relative_to(path).parts)]


def filled_files(path: Path) -> list[Path]:
    filled = []
    for each in files_of(path):
        if each == path or each.stat().st_size:
            filled.append(each)
        else:
            log.warning("%s is empty.", each)
    if not filled:
        raise InputError("has no files with text in them.", path)
    return filled


def _stacked(tables: Sequence[Table], folder: Path) -> Table:
    name = "file"
    while any(name in table.frame.columns for table in tables):
        name = f"phraseme_{name}"
    frames = [
        pl.DataFrame([as_text(c) if c.dtype == pl.Object else c for c in table.frame]).with_columns(
            pl.lit(table.file).alias(name)
        )
        for table in tables
    ]
    return Table(pl.concat(frames, how="diagonal_relaxed"), str(folder), tables[0].headers)
