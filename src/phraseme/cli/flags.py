"""A job's options as a command's flags."""

import inspect
from collections.abc import Callable
from dataclasses import Field, fields
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import typer

from phraseme.cli.console import reporting
from phraseme.options import CorpusFormat, Names, TableFormat, literal_values

Output = Annotated[Path | None, typer.Option("--output", "-o", help="A file to write. Its extension picks the format.")]
To = Annotated[
    Literal[TableFormat, CorpusFormat, "html", "svg", "png", "pdf"] | None, typer.Option(help="The output's format.")
]


def command(body: Callable[..., None]) -> Callable[..., None]:
    """Give the command a flag for each field of its `options`, and our way of reporting errors and progress."""
    own = dict(inspect.signature(body).parameters)
    options = own.pop("options").annotation
    flags = [_flag(each) for each in fields(options)]

    def run(**given: Any) -> None:
        with reporting():
            chosen = {flag.name: value for flag in flags if (value := given.pop(flag.name)) is not None}
            body(options=options(**chosen), **given)

    vars(run)["__signature__"] = inspect.Signature([*own.values(), *flags])
    run.__annotations__ = {each.name: each.annotation for each in (*own.values(), *flags)}
    run.__name__, run.__doc__ = body.__name__, body.__doc__
    return run


def _flag(field: Field[Any]) -> inspect.Parameter:
    kind, default, help = field.type, field.default, field.metadata["help"]
    name = field.name.replace("_", "-")
    declaration = f"--{name}/--no-{name}" if default is True else f"--{name}"
    if kind == Names:
        kind, default = list[str] | None, None
        if choices := field.metadata["choices"]:
            help += f" Any of {', '.join(choices)}, or all."
    elif not literal_values(kind) and str in get_args(kind):
        kind = str | None
    annotation = Annotated[kind, typer.Option(declaration, help=help)]  # type: ignore[valid-type]
    return inspect.Parameter(field.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
