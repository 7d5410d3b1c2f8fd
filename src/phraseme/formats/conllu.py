"""CoNLL-U and its extensions: PARSEME's `.cupt` and STREUSLE's `.conllulex`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from phraseme.errors import InputError, Skip, skipping
from phraseme.formats import blocks
from phraseme.formats.blocks import Block, Values, cells_of
from phraseme.text import Text, Word
from phraseme.text.spacing import Join, join_words

_STANDARD = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_LEXICAL = ("SMWE", "LEXCAT", "LEXLEMMA", "SS", "SS2", "WMWE", "WCAT", "WLEMMA", "LEXTAG")
_MWE = "PARSEME:MWE"
COLUMNS = {"conllu": _STANDARD, "cupt": (*_STANDARD, _MWE), "conllulex": _STANDARD + _LEXICAL}
_DECLARATION = re.compile(r"#\s*global\.columns\s*=(.*)")
_TEXT = re.compile(r"#\s*text\s*=(.*)")
_SIGNATURE = "# phraseme = "
_ID = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")

Row = dict[str, str]


class _Token(NamedTuple):
    """What is written as one, and the words that it stands for."""

    row: Row
    words: list[Row]


def dialect(lines: Sequence[str]) -> str | None:
    """The member of the family that these first lines belong to."""
    for line in lines:
        if match := _DECLARATION.match(line):
            return "cupt" if _MWE in match[1].split() else "conllu"
        if line.strip() and not line.startswith("#"):
            cells = cells_of(line)
            widths = {len(columns): name for name, columns in COLUMNS.items()}
            return widths.get(len(cells)) if re.fullmatch(r"1(-\d+)?", cells[0]) else None
    return None


def read(lines: Iterable[str], file: str, join: Join, format: str, skip: Skip) -> Iterator[Text]:
    columns = COLUMNS[format]
    for first, raw in blocks.split_blocks(lines):
        with skipping(skip):
            tokens: list[_Token] = []
            word_lines: list[int] = []
            written, range_end, row = None, 0, None
            for index, line in enumerate(raw):
                if match := _DECLARATION.match(line):
                    if row:
                        raise InputError("global.columns stands inside a sentence. Move it up.", file, first + index)
                    columns = tuple(match[1].split())
                    if not {"ID", "FORM"} <= set(columns) or len(set(columns)) < len(columns):
                        raise InputError("global.columns must name ID and FORM, and none twice.", file, first + index)
                elif match := _TEXT.match(line):
                    written = match[1].strip()
                elif line.strip() and not line.startswith("#"):
                    row, number = _row(line, columns, len(word_lines) + 1, file, first + index)
                    if number[2] == "-":
                        tokens.append(_Token(row, []))
                        range_end = int(number[3])
                    elif not number[2]:
                        word_lines.append(index)
                        if len(word_lines) > range_end:
                            tokens.append(_Token(row, []))
                        tokens[-1].words.append(row)
            block = Block(format, first, tuple(raw), tuple(word_lines), columns)
            codes = [_code(row) for token in tokens for row in token.words]
            content, words = _place(tokens, written, join)
            yield blocks.sentence(content, words, blocks.read_codes(codes, block, file), block, file)


def _row(line: str, columns: Sequence[str], expected: int, file: str, at: int) -> tuple[Row, re.Match[str]]:
    cells = cells_of(line)
    if len(cells) != len(columns):
        raise InputError(f"has {len(cells)} columns, not {len(columns)}. Part columns by single tabs.", file, at)
    row = dict(zip(columns, cells, strict=True))
    number = _ID.fullmatch(row["ID"])
    if not number or (number[2] != "." and int(number[1]) != expected):
        message = f"has the ID '{row['ID']}' where {expected} is due. A blank line must end each sentence."
        raise InputError(message, file, at)
    return row, number


def _attributes(cell: str) -> list[str]:
    return [] if cell in ("_", "") else cell.split("|")


def _code(row: Row) -> str:
    if _MWE in row:
        return row[_MWE]
    if "SMWE" in row:
        number, _, position = row["SMWE"].partition(":")
        return f"{number}:{row['LEXCAT']}" if position == "1" else number
    return next((item[4:] for item in _attributes(row.get("MISC", "_")) if item.startswith("MWE=")), "*")


def _place(tokens: Sequence[_Token], written: str | None, join: Join) -> tuple[str, list[Word]]:
    if join == "spaces":
        tokens = [_Token(row, [row]) for token in tokens for row in token.words]
    content, surfaces = join_words([token.row["FORM"] for token in tokens], join, _spaces(tokens, written))
    words = []
    for token, (surface, start, end, *_) in zip(tokens, surfaces, strict=True):
        divisible = "".join(row["FORM"] for row in token.words) == surface
        for row in token.words:
            stop = start + len(row["FORM"]) if divisible else end
            tag, lemma = (None if row.get(name, "_") == "_" else row[name] for name in ("UPOS", "LEMMA"))
            words.append(Word(row["FORM"], start, stop, tag, lemma))
            start = stop if divisible else start
    return content, words


def _spaces(tokens: Sequence[_Token], written: str | None) -> list[bool] | None:
    """Whether a space precedes each token, by SpaceAfter or else by the `# text` comment."""
    after = ["SpaceAfter=No" not in _attributes(token.row.get("MISC", "_")) for token in tokens]
    if not all(after):
        return [False, *after[:-1]]
    spaces, rest = [], written or ""
    for token in tokens:
        spaces.append(rest[:1].isspace())
        if not (rest := rest.lstrip()).startswith(token.row["FORM"]):
            return None
        rest = rest[len(token.row["FORM"]) :]
    return spaces


def blank(text: Text, format: str) -> Block:
    lines = [f"# sent_id = {text.id}\n", f"# text = {text.spelling(range(len(text.words)))}\n"]
    for number, (word, spaced) in enumerate(zip(text.words, blocks.spaces_after(text), strict=True), 1):
        cells = [str(number), word.form, word.lemma or "_", word.tag or "_", *"_____"]
        lines.append("\t".join([*cells, "_" if spaced else "SpaceAfter=No"]) + "\n")
    block = Block("conllu", 0, (*lines, "\n"), tuple(range(2, len(lines))), _STANDARD)
    return convert(block, format)


def convert(block: Block, format: str) -> Block:
    """The same sentence in another member of the family, with its comments, ranges and syntax."""
    columns, lines, word_lines = COLUMNS[format], list[str](), list[int]()
    for index, line in enumerate(block.lines):
        if _DECLARATION.match(line):
            continue
        if line.strip() and not line.startswith("#"):
            row = dict(zip(block.columns, cells_of(line), strict=True))
            if index in block.word_lines:
                word_lines.append(len(lines))
            line = "\t".join(row.get(name, "*" if name == _MWE else "_") for name in columns) + blocks.ending(line)
        lines.append(line)
    return replace(block, format=format, lines=tuple(lines), word_lines=tuple(word_lines), columns=columns)


def write(text: Text, expressions: bool, values: Values, signature: str | None) -> list[str]:
    block: Block = text.origin
    rows = [dict(zip(block.columns, cells, strict=True)) for cells in block.cells()]
    attributes = dict(values)
    if expressions and _MWE in block.columns:
        for row, code in zip(rows, blocks.write_codes(text), strict=True):
            row[_MWE] = code
    elif expressions:
        attributes["MWE"] = [code.strip("*") for code in blocks.write_codes(text)]
    if attributes and "MISC" not in block.columns:
        raise InputError("has no MISC column to hold the results. Write a table, such as -o out.tsv.", text.file)
    for name, column in attributes.items():
        for row, value in zip(rows, column, strict=True):
            others = [item for item in _attributes(row["MISC"]) if not item.startswith(f"{name}=")]
            row["MISC"] = "|".join([*others, f"{name}={value}"] if value else others) or "_"
    lines = block.with_cells(list(row.values()) for row in rows)
    if signature is not None:
        newline = blocks.ending(lines[0]) or "\n"
        if block.format == "cupt" and not any(map(_DECLARATION.match, lines)):
            lines.insert(0, f"# global.columns = {' '.join(block.columns)}{newline}")
        first_row = next(i for i, line in enumerate(lines) if line.strip() and not line.startswith("#"))
        lines.insert(first_row, f"{_SIGNATURE}{signature}{newline}")
    return lines
