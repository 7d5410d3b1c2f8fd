"""What the word-per-line corpus formats share: a sentence kept as its lines, so that it can be written back."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from phraseme.errors import InputError
from phraseme.text import Expression, Text, Word

Values = Mapping[str, Sequence[str]]  # the name of a measure, and its cell for each word
_CODE = re.compile(r"([0-9]{1,9})(?::(.+))?")


@dataclass(frozen=True, slots=True)
class Block:
    """A sentence's lines exactly as read, with the comments, tags and blank lines around it."""

    format: str
    first_line: int
    lines: tuple[str, ...]
    word_lines: tuple[int, ...]
    columns: tuple[str, ...] = ()

    def cells(self) -> list[list[str]]:
        return [cells_of(self.lines[index]) for index in self.word_lines]

    def with_cells(self, rows: Iterable[Sequence[str]]) -> list[str]:
        lines = list(self.lines)
        for index, cells in zip(self.word_lines, rows, strict=True):
            lines[index] = "\t".join(cells) + ending(lines[index])
        return lines


def cells_of(line: str) -> list[str]:
    return line.rstrip("\r\n").split("\t")


def ending(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


def split_blocks(lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    """Runs of lines with the blank lines that follow them, each with the number of its first line."""
    block: list[str] = []
    first, filled = 1, False
    for number, line in enumerate(lines, 1):
        if line.strip():
            if filled and not block[-1].strip():
                yield first, block
                block, first = [], number
            filled = True
        block.append(line)
    if block:
        yield first, block


def absorb_wordless(texts: Iterable[Text]) -> Iterator[Text]:
    """Lines that hold no word, such as closing tags, go with a neighbouring sentence so that none is lost."""
    held: Text | None = None
    for text in texts:
        if held is None:
            held = text
        elif held.words and text.words:
            yield held
            held = text
        else:
            before, after = held.origin, text.origin
            shifted = tuple(len(before.lines) + index for index in after.word_lines)
            kept = held if held.words else text
            block = replace(
                kept.origin,
                first_line=before.first_line,
                lines=before.lines + after.lines,
                word_lines=before.word_lines + shifted,
            )
            held = replace(kept, origin=block)
    if held is not None and held.words:
        yield held


def sentence(content: str, words: Iterable[Word], expressions: Iterable[Expression], block: Block, file: str) -> Text:
    kept = tuple(words)
    for word, index in zip(kept, block.word_lines, strict=True):
        if not word.form.strip():
            raise InputError("the word is empty. Fill it in, or remove the line.", file, block.first_line + index)
    return Text(0, content, kept, (range(len(kept)),), tuple(expressions), file=file, origin=block)


def read_codes(codes: Sequence[str], block: Block, file: str) -> list[Expression]:
    """Expressions from a PARSEME code for each word: `1:VID`, `1`, `1;2:LVC.full`, `*` or `_`."""
    members: dict[int, list[int]] = defaultdict(list)
    categories: dict[int, str] = {}
    for index, cell in enumerate(codes):
        for code in cell.split(";") if cell not in ("*", "_", "") else ():
            if not (match := _CODE.fullmatch(code)):
                message = f"'{cell}' is no expression code. Codes look like 1:VID, 1, 1;2 or *."
                raise InputError(message, file, block.first_line + block.word_lines[index])
            members[int(match[1])].append(index)
            if match[2]:
                categories.setdefault(int(match[1]), match[2])
    return [Expression(tuple(members[key]), category=categories.get(key)) for key in sorted(members)]


def write_codes(text: Text) -> list[str]:
    codes: list[list[str]] = [[] for _ in text.words]
    for number, expression in enumerate(text.expressions, 1):
        first, *rest = expression.members
        codes[first].append(f"{number}:{expression.category or 'MWE'}")
        for member in rest:
            codes[member].append(str(number))
    return [";".join(cell) or "*" for cell in codes]


def spaces_after(text: Text) -> list[bool]:
    following = (*text.words[1:], None)
    return [after is None or after.start != word.end for word, after in zip(text.words, following, strict=True)]
