"""The DiMSUM format: nine columns, with expressions as tags and links to the previous member."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from phraseme.errors import InputError, Skip, skipping
from phraseme.formats.blocks import Block, Values, cells_of, sentence, split_blocks
from phraseme.text import Expression, Text
from phraseme.text.spacing import Join, join_words

_WORD, _LEMMA, _POS, _TAG, _PARENT, _STRENGTH, SUPERSENSE, SENTENCE_ID = range(1, 9)


def recognises(lines: Sequence[str]) -> bool:
    cells = cells_of(next((line for line in lines if line.strip()), ""))
    return len(cells) >= 9 and cells[0] == "1" and cells[_TAG] in ("O", "B", "") and cells[_PARENT] in ("0", "")


def read(lines: Iterable[str], file: str, join: Join, _format: str, skip: Skip) -> Iterator[Text]:
    for first, raw in split_blocks(lines):
        with skipping(skip):
            block = Block("dimsum", first, tuple(raw), tuple(i for i, line in enumerate(raw) if line.strip()))
            rows = block.cells()
            chains: dict[int, list[int]] = {}
            for index, cells in enumerate(rows):
                line = first + block.word_lines[index]
                if len(cells) < 9 or cells[0] != str(index + 1):
                    raise InputError(f"expected word {index + 1} and 9 columns parted by tabs.", file, line)
                parent = cells[_PARENT] or "0"
                if not parent.isdecimal() or int(parent) > index:
                    raise InputError(f"column 6 holds '{parent}', not 0 or an earlier word's number.", file, line)
                if int(parent):
                    chains[index] = chains.setdefault(int(parent) - 1, [int(parent) - 1])
                    chains[index].append(index)
            content, words = join_words([cells[_WORD] for cells in rows], join)
            yield sentence(
                content,
                (
                    word._replace(tag=cells[_POS] or None, lemma=cells[_LEMMA] or None)
                    for word, cells in zip(words, rows, strict=True)
                ),
                map(Expression, sorted({tuple(chain) for chain in chains.values()})),
                block,
                file,
            )


def blank(text: Text, _format: str) -> Block:
    lines = [
        f"{number}\t{word.form}\t{word.lemma or ''}\t{word.tag or ''}\tO\t0\t\t\t{text.id}\n"
        for number, word in enumerate(text.words, 1)
    ]
    return Block("dimsum", 0, (*lines, "\n"), tuple(range(len(lines))))


def representable(expressions: Iterable[Expression]) -> list[Expression]:
    """Those that the tags can hold: no overlap, and only continuous ones inside a gap. Longer ones win."""
    kept: list[Expression] = []
    for new in sorted(expressions, key=lambda expression: -len(expression.members)):
        if len(new.members) > 1 and all(_apart(new, old) or _nests(new, old) or _nests(old, new) for old in kept):
            kept.append(new)
    return kept


def _apart(one: Expression, other: Expression) -> bool:
    return one.members[-1] < other.members[0] or other.members[-1] < one.members[0]


def _nests(inner: Expression, outer: Expression) -> bool:
    first, last = inner.members[0], inner.members[-1]
    return inner.continuous and any(left < first and last < right for left, right in pairwise(outer.members))


def write(text: Text, expressions: bool, values: Values, _signature: str | None) -> list[str]:
    rows = text.origin.cells()
    if expressions:
        tags, parents, in_gap = ["O"] * len(rows), [0] * len(rows), set[int]()
        for expression in representable(text.expressions):
            tags[expression.members[0]] = "B"
            for previous, member in pairwise(expression.members):
                tags[member], parents[member] = "I", previous + 1
                in_gap.update(range(previous + 1, member))
        for index, cells in enumerate(rows):
            cells[_TAG] = tags[index].lower() if index in in_gap else tags[index]
            cells[_PARENT] = str(parents[index])
    for column in values.values():
        for cells, value in zip(rows, column, strict=True):
            cells.append(value)
    lines: list[str] = text.origin.with_cells(rows)
    return lines
