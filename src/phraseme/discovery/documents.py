"""Reading a corpus as texts that know their document and their group."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from phraseme.discovery.sentences import Placed
from phraseme.errors import PhrasemeError, Skip, refuse, skipping
from phraseme.formats.blocks import Block
from phraseme.formats.inputs import Source, filled_files, open_source
from phraseme.formats.table import key
from phraseme.options import DiscoverOptions, listed
from phraseme.text import Text

MOST_GROUPS = 500
_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b|\s*<(?:text|doc)[\s>]")
_ATTRIBUTE = re.compile(r"""^#\s*(?:meta::)?([^=]+?)\s*=\s*(.*?)\s*$|\s([\w.:-]+)=(?:"([^"]*)"|'([^']*)')""")


def paths_in(given: Any) -> list[Path]:
    """The files and folders among what a function was given."""
    several = given if isinstance(given, list | tuple) else [given]
    return [Path(each) for each in several] if all(isinstance(each, PathLike) for each in several) else []


def placed_texts(given: Any, options: DiscoverOptions, skip: Skip) -> Iterator[Placed]:
    """A document is a table's row, a corpus's own, one of several files, or else a text."""
    files = list({file.resolve(): file for path in paths_in(given) for file in filled_files(path)}.values())
    number = document = 0
    groups: set[str | None] = set()
    for each in files or [given]:
        with skipping(skip if len(files) > 1 else refuse):
            source = open_source(each, replace(options, group_by=()), skip)
            group_of = _grouper(source, each if files else None, options)
            is_first, is_whole = True, len(files) > 1 and source.table is None
            for text in source.texts:
                announced = any(map(_NEW_DOCUMENT.match, _markup(text)))
                is_whole |= announced
                number, document, is_first = number + 1, document + (is_first or announced or not is_whole), False
                groups.add(group := group_of(text))
                if len(groups) > MOST_GROUPS:
                    raise PhrasemeError(f"--group-by gives more than {MOST_GROUPS} groups. Choose something coarser.")
                yield Placed(text, number, document, group)


def _markup(text: Text) -> list[str]:
    """The comments and tags before a corpus sentence."""
    return list(text.origin.lines[: text.origin.word_lines[0]]) if isinstance(text.origin, Block) else []


def _grouper(source: Source, path: Path | None, options: DiscoverOptions) -> Callable[[Text], str | None]:
    names, table = listed(options.group_by), source.table
    known = {"file": str(path), "folder": str(path.parent)} if path else {}
    if table and source.shaped and (named := [n for n in names if n not in known or n in table.frame.columns]):
        columns = {name: table.strings(table.named(name, "--group-by")) for name in named}
        rows = dict(source.shaped.cells.select("text_id", "row").iter_rows())
        return lambda text: _label([columns[n][rows[text.id]] if n in columns else known[n] for n in names])

    def group_of(text: Text) -> str | None:
        for line in _markup(text):
            for match in _ATTRIBUTE.finditer(line):
                known[key(match[1] or match[3])] = match[2] or match[4] or match[5] or ""
        if missing := [name for name in names if key(name) not in known]:
            choices = f" Choose from: {', '.join(known)}." if known else " Give a table with such a column."
            raise PhrasemeError(f"has nothing called '{missing[0]}' to group by.{choices}", text.file)
        return _label([known[key(name)] for name in names])

    return group_of if names else lambda _: None


def _label(values: Sequence[str]) -> str:
    return " / ".join(value.strip() or "(none)" for value in values)
