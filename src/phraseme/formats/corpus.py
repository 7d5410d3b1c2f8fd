"""Reading and writing any of the word-per-line corpus formats."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from phraseme.errors import Skip, refuse
from phraseme.formats import conllu, dimsum, vrt
from phraseme.formats.blocks import Block, Values, absorb_wordless
from phraseme.text import Text
from phraseme.text.spacing import Join
from phraseme.text.splitting import split_sentences

log = logging.getLogger(__name__)

FORMATS: dict[str, Any] = {
    "conllu": conllu,
    "cupt": conllu,
    "conllulex": conllu,
    "dimsum": dimsum,
    "vrt": vrt,
}


def read(lines: Iterable[str], file: str, format: str, join: Join = "natural", skip: Skip = refuse) -> Iterator[Text]:
    """Each sentence as a text of its own."""
    return absorb_wordless(FORMATS[format].read(lines, file, join, format, skip))


def write(
    texts: Iterable[Text],
    format: str,
    *,
    expressions: bool = False,
    values: Callable[[Text], Values] = lambda _: {},
    signature: str | None = None,
) -> Iterator[str]:
    """The lines of a corpus. Sentences that were read in this format keep all but what is asked to change."""
    writer = FORMATS[format]
    dropped, count, gap = 0, 0, ""
    for text in texts:
        if isinstance(text.origin, Block) and text.origin.format == format:
            parts, converted = [(text, values(text))], False
        else:
            parts, converted = list(_converted(text, values(text), format, count)), True
        for part, cells in parts:
            marked = expressions or (converted and bool(part.expressions))
            if marked and format == "dimsum":
                dropped += len(part.expressions) - len(dimsum.representable(part.expressions))
            lines = writer.write(part, marked, cells, None if count else signature)
            yield gap + "".join(lines)
            count += 1
            # The last sentence of one file may lack the blank line that parts it from the next file's first.
            gap = "" if lines[-1].endswith(("\n", "\r")) else "\n"
            gap += "\n" if lines[-1].strip() and format != "vrt" else ""
    if dropped:
        log.warning(
            "DiMSUM's tags cannot hold %d overlapping, interleaved or one-word expressions, "
            "which are left out. Write .cupt to keep them.",
            dropped,
        )


def _converted(text: Text, values: Values, format: str, count: int) -> Iterator[tuple[Text, Values]]:
    if isinstance(text.origin, Block) and FORMATS[text.origin.format] is FORMATS[format] is conllu:
        yield replace(text, origin=conllu.convert(text.origin, format)), values
        return
    text = split_sentences(text)
    for number, (span, part) in enumerate(zip(text.sentences, text.by_sentence(), strict=True), count + 1):
        words = tuple(word._replace(form=" ".join(word.form.split())) for word in part.words)
        part = replace(part, id=number, words=words)
        cells = {name: column[span.start : span.stop] for name, column in values.items()}
        yield replace(part, origin=FORMATS[format].blank(part, format)), cells
