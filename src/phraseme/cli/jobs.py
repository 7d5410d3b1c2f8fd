"""The commands that take one input and give rows: find, surprisal, slope and usage."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from phraseme.cli.delivery import deliver, the_input
from phraseme.cli.flags import Output, To, command
from phraseme.options import FindOptions, Options, SlopeOptions, SurprisalOptions, UsageOptions, for_page

Source = Annotated[Path | None, typer.Argument(metavar="INPUT", help="A file, a folder, or - for standard input.")]
Direct = Annotated[str | None, typer.Option("--text", help="The text itself, in place of a file.")]


def _job(name: str, kind: type[Options], question: str) -> Callable[..., None]:
    def body(
        path: Source = None, text: Direct = None, output: Output = None, to: To = None, *, options: Options
    ) -> None:
        from phraseme.report.writing import format_of

        given = the_input(path, text)
        options = for_page(options) if format_of(name, output, to) == "html" else options
        lexicon = getattr(options, "lexicon", None)
        run = import_module(f"phraseme.api.{name}").run
        deliver(name, lambda: run(given, options), options, output, to, [given, lexicon and Path(lexicon)])

    body.__name__, body.__doc__, body.__annotations__["options"] = name, question, kind
    return command(body)


find = _job("find", FindOptions, "Which expressions are in this text?")
surprisal = _job("surprisal", SurprisalOptions, "How unexpected is each word?")
slope = _job("slope", SlopeOptions, "How does surprisal move across given expressions?")
usage = _job("usage", UsageOptions, "Is this use idiomatic or literal?")
