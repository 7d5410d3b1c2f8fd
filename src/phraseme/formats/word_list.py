"""A user's list of expressions: one on each line, or a table with a column of them."""

from collections.abc import Iterable
from pathlib import Path

from phraseme.errors import InputError
from phraseme.formats.inputs import TABLES, read_table, sniff
from phraseme.formats.table import USUAL, key
from phraseme.options import Opening


def read(path: Path, encoding: str, flag: str = "--lexicon") -> list[tuple[str, str | None]]:
    """Each expression, with its category if the list gives one."""
    try:
        return _read(path, Opening(encoding=encoding))
    except InputError as error:
        raise InputError(error.message.replace("--encoding", f"{flag}-encoding"), error.file, error.line) from None


def from_lines(lines: Iterable[str], path: Path) -> list[str]:
    names = [line.strip() for line in lines if line.strip()]
    if not names or any("\t" in name for name in names):
        raise InputError("needs one expression on each line, or a header with a column 'expression'.", path)
    return names[key(names[0]) in USUAL["expression"] :]


def _read(path: Path, options: Opening) -> list[tuple[str, str | None]]:
    format, lines = sniff(path, options, ())
    if format not in TABLES:
        return [(name, None) for name in from_lines(lines, path)]
    table = read_table(path, format, lines, options, (), lambda table: table.required("expression", None))
    if not table.usual("expression"):
        raise table.error(f"needs a column headed 'expression'. The columns are: {', '.join(table.frame.columns)}.")
    column = table.required("expression", None)
    category = table.optional("category", None)
    kinds = table.strings(category).to_list() if category else [""] * table.frame.height
    return [
        (name.strip(), kind.strip() or None)
        for name, kind in zip(table.strings(column), kinds, strict=True)
        if name.strip()
    ]
