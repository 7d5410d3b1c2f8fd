"""Plain text: a text per line, or per paragraph where the prose is hard-wrapped."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import Literal

Layout = Literal["lines", "paragraphs"]

_SAMPLE_LINES = 300
_WIDEST_WRAP = 160
_SENTENCE_END = re.compile(r"""[.!?…。！？]["'”’)\]]*$""")


def read(lines: Iterable[str], layout: Layout | None = None) -> tuple[Layout, Iterator[str]]:
    """The layout, as given or as the first lines show it, and the texts."""
    bare = (line.rstrip("\r\n") for line in lines)
    sample = list(islice(bare, _SAMPLE_LINES))
    layout = layout or ("paragraphs" if _is_hard_wrapped(sample) else "lines")
    if layout == "lines":
        return layout, (line for line in chain(sample, bare) if line.strip())
    return layout, map("\n".join, _paragraphs(chain(sample, bare)))


def _paragraphs(lines: Iterable[str]) -> Iterator[list[str]]:
    paragraph: list[str] = []
    for line in chain(lines, [""]):
        if line.strip():
            paragraph.append(line)
        elif paragraph:
            yield paragraph
            paragraph = []


def _is_hard_wrapped(lines: Sequence[str]) -> bool:
    """Wrapped prose has sentences that run on over lines, and those lines are full."""
    breaks = unfinished = full = run_on = sentence_ends = 0
    for paragraph in _paragraphs(line.strip() for line in lines):
        width = max(map(len, paragraph))
        sentence_ends += sum(
            bool(_SENTENCE_END.search(word)) for line in paragraph for word in line[:_WIDEST_WRAP].split()
        )
        for line, following in pairwise(paragraph):
            breaks += 1
            if _SENTENCE_END.search(line):
                continue
            unfinished += 1
            if " " in line and 0.7 * width < len(line) + len(following.split()[0]) and width <= _WIDEST_WRAP:
                full += 1
                run_on += following[0].islower() or line.endswith((",", ";"))
    punctuated = sentence_ends >= 0.1 * breaks
    return run_on > 0 and run_on >= 0.3 * breaks and full >= 0.7 * unfinished and punctuated
