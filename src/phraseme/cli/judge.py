"""`phraseme judge`."""

from pathlib import Path
from typing import Annotated

import typer

from phraseme.cli.console import say
from phraseme.cli.delivery import deliver, the_input
from phraseme.cli.flags import Output, To, command
from phraseme.errors import InputError
from phraseme.options import JudgeOptions, listed


@command
def judge(
    path: Annotated[Path | None, typer.Argument(metavar="INPUT", help="A table, a list, or a WN-LMF file.")] = None,
    text: Annotated[str | None, typer.Option("--text", help="One expression, in place of a file.")] = None,
    output: Output = None,
    to: To = None,
    *,
    options: JudgeOptions,
) -> None:
    """Does this expression deserve an entry?"""
    from phraseme.api.judge import decide, doubts, open_docket, run
    from phraseme.formats import lmf
    from phraseme.formats.files import extension, write_bytes

    inputs = [path, *map(Path, listed(options.dictionary))]
    given = None if options.wordnet and not (path or text) else the_input(path, text)
    if output is None or extension(output) != "xml":
        deliver("judge", lambda: run(given, options), options, output, to, inputs)
        return
    docket = open_docket(given, options)
    if docket.wordnet is None:
        raise InputError("only a wordnet can be written as WN-LMF. Write .tsv, .csv or .xlsx.", output)
    with write_bytes(output, unless=inputs) as stream:
        result = decide(docket, options)
        flagged = doubts(result.frames(one_type=True))
        lmf.write_flagged(docket.wordnet, flagged, stream)
    say(f"Senses flagged as not lexicalised: {len(flagged):,}.\n{result.signature}")
