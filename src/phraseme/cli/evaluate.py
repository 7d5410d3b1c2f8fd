"""`phraseme evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from phraseme.cli.delivery import deliver
from phraseme.cli.flags import Output, command
from phraseme.options import EvaluateOptions


@command
def evaluate(
    gold: Annotated[Path, typer.Argument(help="The corpus with the right annotations.")],
    predicted: Annotated[Path, typer.Argument(help="The same corpus with the annotations to score.")],
    output: Output = None,
    *,
    options: EvaluateOptions,
) -> None:
    """How good are these annotations?"""
    from phraseme.api.evaluate import run
    from phraseme.formats.outputs import Result

    conventions = {"bootstrap": str(options.samples), "seed": str(options.seed)}
    deliver(
        "evaluate",
        lambda: Result.of_frame(run(gold, predicted, options), conventions),
        options,
        output,
        None,
        [gold, predicted],
    )
