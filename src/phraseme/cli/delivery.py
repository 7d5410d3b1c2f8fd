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


def deliver(
    job: str, start: Callable[[], "Result"], options: object, output: Path | None, to: str | None, inputs: list[Any]
) -> None:
    from phraseme.formats import outputs
    from phraseme.formats.files import STDIN, write_bytes
    from phraseme.report import writing

    output = None if output == STDIN else output
    picture = writing.format_of(job, output, to)
    if job in ("judge", "discover") and not picture:
        outputs.output_format(output, to, "frame")  # these do their work before there is a result
    with write_bytes(output, unless=inputs) if output else nullcontext(sys.stdout.buffer) as stream:
        result = start()
        format = picture or outputs.output_format(output, to, result.source.format)
        if output or not sys.stdout.isatty() or to not in (None, "xlsx", "parquet", "png", "pdf"):
            writing.write(job, result, stream, format, options)
            stream.flush()
        elif to:
            raise InputError(f"{format} cannot be shown in a terminal. Add -o FILE.")
        else:
            from phraseme.report import terminal

            show(terminal.view(job, result))
    say(result.signature)
    if result.unreadable:
        say(f"phraseme: parts of the input that could not be read, and are left out: {len(result.unreadable):,}.")
        raise SystemExit(_INCOMPLETE)
