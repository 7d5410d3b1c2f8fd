"""`phraseme discover`."""

from pathlib import Path
from typing import Annotated

import typer

from phraseme.cli.delivery import deliver, the_input
from phraseme.cli.flags import Output, To, command
from phraseme.cli.jobs import Direct
from phraseme.options import DiscoverOptions, listed

Sources = Annotated[
    list[Path] | None, typer.Argument(metavar="INPUT...", help="Files, folders, or - for standard input.")
]


@command
def discover(
    paths: Sources = None, text: Direct = None, output: Output = None, to: To = None, *, options: DiscoverOptions
) -> None:
    """Which expressions characterise this corpus?"""
    from phraseme.api.discover import run

    given = the_input(paths or None, text)
    deliver(
        "discover",
        lambda: run(given, options),
        options,
        output,
        to,
        [*(paths or ()), *map(Path, listed(options.not_in))],
    )
