"""Vertical text, as CWB and Sketch Engine read it: a word per line between XML-like tags."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence

from phraseme.errors import Skip, skipping
from phraseme.formats import blocks
from phraseme.formats.blocks import Block, Values, cells_of
from phraseme.text import Text
from phraseme.text.spacing import Join, join_words

_TAG = re.compile(r"\s*<(?:/?([A-Za-z_][\w.:-]*)(?:\s.*)?/?|[!?].*)>\s*$")
_DECLARATION = re.compile(r"<!--\s*#vrt positional-attributes:(.*?)-->")
_ENTITY = re.compile(r"&(?:lt|gt|amp|quot|apos|#\d+|#x[0-9a-fA-F]+);")
_BOUNDARIES = frozenset({"s", "sentence", "p", "paragraph", "text", "doc", "u"})
_SENTENCE_ENDS = frozenset(".!?")


def recognises(lines: Sequence[str]) -> bool:
    filled = [line for line in lines if line.strip()]
    words = [cells_of(line)[0] for line in filled if not _TAG.match(line)]
    return bool(words) and bool(_TAG.match(filled[0])) and sum(" " in word for word in words) < len(words) / 10


def read(lines: Iterable[str], file: str, join: Join, _format: str, skip: Skip) -> Iterator[Text]:
    raw: list[str] = []
    word_lines: list[int] = []
    spaces: list[bool] = []
    columns: tuple[str, ...] = ()
    first, glued, has_glue, has_sentences = 1, False, False, False

    def finish() -> Iterator[Text]:
        block = Block("vrt", first, tuple(raw), tuple(word_lines), columns)
        with skipping(skip):
            yield _sentence(block, spaces if has_glue else None, file, join)

    for line in lines:
        tag = _TAG.match(line)
        name = (tag[1] or "").lower() if tag else None
        has_sentences |= name in ("s", "sentence")
        if word_lines:
            # A file with no sentence tags is cut after its full stops.
            stopped = not has_sentences and cells_of(raw[word_lines[-1]])[0] in _SENTENCE_ENDS
            if name in _BOUNDARIES or (stopped and line[0].isalnum()) or not (has_sentences or line.strip()):
                yield from finish()
                first += len(raw)
                raw, word_lines, spaces = [], [], []
        if declared := _DECLARATION.match(line):
            columns = tuple(declared[1].split())
        elif name == "g":
            glued = has_glue = True
        elif not tag and line.strip():
            word_lines.append(len(raw))
            spaces.append(not glued)
            glued = False
        raw.append(line)
    yield from finish()


def _sentence(block: Block, spaces: list[bool] | None, file: str, join: Join) -> Text:
    rows = block.cells()
    forms = [_ENTITY.sub(lambda entity: html.unescape(entity[0]), cells[0]) for cells in rows]
    named = [dict(zip(block.columns, cells, strict=False)) for cells in rows]
    content, words = join_words(forms, join, spaces)
    tagged = (
        word._replace(tag=row.get("upos") or row.get("pos") or row.get("tag"), lemma=row.get("lemma"))
        for word, row in zip(words, named, strict=True)
    )
    expressions = blocks.read_codes([row.get("mwe", "*") for row in named], block, file)
    return blocks.sentence(content, tagged, expressions, block, file)


def blank(text: Text, _format: str) -> Block:
    lines, word_lines = ["<s>\n"], []
    for word, spaced in zip(text.words, blocks.spaces_after(text), strict=True):
        word_lines.append(len(lines))
        lines.append(f"{html.escape(word.form, quote=False)}\t{word.tag or '_'}\t{word.lemma or '_'}\n")
        if not spaced:
            lines.append("<g/>\n")
    return Block("vrt", 0, (*lines, "</s>\n"), tuple(word_lines), ("word", "pos", "lemma"))


def write(text: Text, expressions: bool, values: Values, signature: str | None) -> list[str]:
    block: Block = text.origin
    rows = block.cells()
    added = {name.lower(): column for name, column in values.items()}
    if expressions:
        added["mwe"] = blocks.write_codes(text)
    columns = list(block.columns) or ["word", *(f"column{n}" for n in range(2, max(map(len, rows)) + 1))]
    columns += [name for name in added if name not in columns]
    for name, column in added.items():
        for cells, value in zip(rows, column, strict=True):
            cells += ["_"] * (len(columns) - len(cells))
            cells[columns.index(name)] = value or "_"
    lines = block.with_cells(rows)
    if signature is not None:
        newline = blocks.ending(lines[0]) or "\n"
        lines = [line for line in lines if not _DECLARATION.match(line)]
        at = int(lines[0].startswith("<?xml"))
        lines[at:at] = [
            f"<!-- #vrt positional-attributes: {' '.join(columns)} -->{newline}",
            f"<!-- phraseme: {html.escape(signature, quote=False).replace('--', '-&#45;')} -->{newline}",
        ]
    return lines
