"""Writing a result in any format: as data, as a page or as a figure."""

from pathlib import Path
from typing import IO

from phraseme.errors import InputError
from phraseme.formats import outputs
from phraseme.formats.files import extension
from phraseme.formats.outputs import Result

_FIGURES = ("svg", "png", "pdf")


def format_of(job: str, path: Path | None, to: str | None) -> str | None:
    """The kind of picture asked for, if any. This is known before any work is done."""
    format = to or (path and extension(path))
    if format in _FIGURES and job not in ("surprisal", "slope"):
        raise InputError("only surprisal and slope draw figures. Write .html for a page.", path)
    return "html" if format in ("html", "htm") else format if format in _FIGURES else None


def write(job: str, result: Result, stream: IO[bytes], format: str, options: object) -> None:
    if format == "html":
        from phraseme.report.page import render

        stream.write(render(job, result).encode())
    elif format in _FIGURES:
        from phraseme.report import figures

        figures.write(job, result, stream, format, getattr(options, "condition_column", None))
    else:
        outputs.write(result, stream, format)
