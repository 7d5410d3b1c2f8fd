"""Results as a terminal shows them. Users' text is never read as markup or as control codes."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

import polars as pl
from rich import box
from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text as Styled

from phraseme.formats.outputs import Result
from phraseme.text import Text
from phraseme.text.objects import spell

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_COLOURS = ("cyan", "yellow", "magenta", "green")
_MOST_ROWS = 2000
# All the columns of an inventory would not fit.
_OF_TYPES = ("expression", "score", "frequency", "npmi", "category", "slope", "idiomatic", "typical_of")


def harmless(text: str) -> str:
    return _CONTROL.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def view(job: str, result: Result) -> Iterator[RenderableType]:
    if result.marks_expressions:
        return highlighted(result.texts)
    frames = result.frames(one_type=True)
    return tables(
        (frame.select(pl.selectors.by_name(_OF_TYPES, require_all=False)) for frame in frames)
        if job == "discover"
        else frames
    )


def highlighted(texts: Iterable[Text]) -> Iterator[RenderableType]:
    """Each sentence that holds an expression, with its members marked and its evidence below."""
    sentences = count = 0
    for text in texts:
        sentences += len(text.sentences)
        count += len(text.expressions)
        for sentence in text.by_sentence():
            if sentence.expressions:
                yield from _sentence(sentence)
    yield Styled(f"{count:,} expression{'s' * (count != 1)} in {sentences:,} sentence{'s' * (sentences != 1)}", "dim")


def _sentence(text: Text) -> Iterator[RenderableType]:
    string, places = spell(text.content, text.words)
    line, evidence = Styled(harmless(string)), Table.grid(padding=(0, 2))
    for width in (20, 13, 0):
        evidence.add_column(min_width=width)
    for number, expression in enumerate(text.expressions):
        colour = _COLOURS[number % len(_COLOURS)]
        for member in expression.members:
            line.stylize(f"bold underline {colour}", *places[member])
        values = (("confidence", ".2f"), ("idiomatic", ".2f"), ("slope", "+.1f"), ("delta", "+.1f"))
        figures = [
            f"{name} {value:{spec}}" for name, spec in values if (value := getattr(expression, name)) is not None
        ]
        name = Styled(harmless(expression.lemma or text.spelling(expression.members)), colour)
        evidence.add_row(name, Styled(harmless(expression.category or "")), Styled("  ".join(figures), "dim"))
    yield line
    yield Padding(evidence, (0, 0, 1, 2), expand=False)


def tables(frames: Iterable[pl.DataFrame]) -> Iterator[RenderableType]:
    for frame in frames:
        rows = frame.iter_rows()
        for _ in range(0, max(frame.height, 1), _MOST_ROWS):
            table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
            for column in frame:
                numeric = column.dtype.is_numeric()
                table.add_column(Styled(harmless(column.name)), justify="right" if numeric else "left", overflow="fold")
            for row in islice(rows, _MOST_ROWS):
                table.add_row(*(Styled(harmless(_cell(value))) for value in row))
            yield table


def _cell(value: object) -> str:
    if isinstance(value, list):
        return " ".join(_cell(each) or "NA" for each in value)
    return "" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
