"""The `phraseme` command: the only place that prints or exits."""

import gc
from typing import Annotated

import typer

from phraseme._version import __version__
from phraseme.cli import discover, evaluate, jobs, judge, reproduce, train

app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"phraseme {__version__}")
        raise typer.Exit


@app.callback()
def _phraseme(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Find multi-word expressions, measure how predictable they are, and judge them."""


for _command in (jobs.find, jobs.surprisal, jobs.slope, jobs.usage, judge.judge, discover.discover, evaluate.evaluate):
    app.command()(_command)
app.add_typer(train.app, name="train")
app.add_typer(reproduce.app, name="reproduce")


def main() -> None:
    # Importing torch makes a million objects that live for good. Searching them for garbage, then and again at exit,
    # would be a quarter of a short command's time.
    gc.set_threshold(200_000, 20)
    try:
        app(prog_name="phraseme")
    finally:
        gc.freeze()
