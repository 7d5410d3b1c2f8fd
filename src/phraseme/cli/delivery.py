"""From a command's arguments to a job's input, and from its result to a file, a pipe or the screen."""

import sys
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from phraseme.cli.console import say, show
from phraseme.errors import InputError

if TYPE_CHECKING:
    from phraseme.formats.outputs import Result

Paths = TypeVar("Paths", Path, list[Path])
_INCOMPLETE = 3


def the_input(path: Paths | None, text: str | None) -> Paths | str:
    if path is not None and text is None:
        return path
    if text is not None and path is None:
        return text
    raise InputError("give one input: a file, a folder, - for standard input, or --text.")


def protect(output: Path | None, *inputs: object) -> None:
    for each in inputs:
        if output and isinstance(each, Path) and each.exists() and output.exists() and output.samefile(each):
            raise InputError("is an input too, and would be lost. Write to another file.", output)


def deliver(start: Callable[[], "Result"], output: Path | None, to: str | None, inputs: list[Any]) -> None:
    from phraseme.formats import outputs
    from phraseme.formats.files import STDIN, write_bytes
    from phraseme.report import terminal

    protect(output, *inputs)
    output = None if output == STDIN else output
    result = start()
    format = outputs.output_format(output, to, result.source.format)
    if output is None and sys.stdout.isatty() and to is None:
        show(terminal.highlighted(result.texts) if result.marks_expressions else terminal.tables(result.frames(True)))
    elif output is None and format in ("xlsx", "parquet") and sys.stdout.isatty():
        raise InputError(f"{format} cannot be shown in a terminal. Add -o FILE.")
    else:
        with write_bytes(output) if output else nullcontext(sys.stdout.buffer) as stream:
            outputs.write(result, stream, format)
            stream.flush()
    say(result.signature)
    if result.unreadable:
        say(f"phraseme: parts of the input that could not be read, and are left out: {len(result.unreadable):,}.")
        raise SystemExit(_INCOMPLETE)
