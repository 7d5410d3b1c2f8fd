"""`phraseme train`."""

from pathlib import Path
from typing import Annotated

import typer

from phraseme.cli.console import say
from phraseme.cli.flags import command
from phraseme.options import TrainJudgeOptions, TrainTaggerOptions

app = typer.Typer(help="Fit a model to my annotations.", no_args_is_help=True, rich_markup_mode=None)
Folder = Annotated[Path, typer.Option("--output", "-o", help="The model's folder. A stopped run resumes in it.")]
Data = Annotated[list[Path], typer.Argument(help="Annotated corpora or tables.")]


def _tagger(task: str, data: list[Path], output: Path, options: TrainTaggerOptions) -> None:
    from phraseme.api.train import train_tagger

    for name, score in train_tagger(task, data, output, options).items():
        say(f"Development {name}: {score:.3f}")
    say(f"Use it with: phraseme {task} INPUT --model {output}")


@app.command()
@command
def find(data: Data, output: Folder, *, options: TrainTaggerOptions) -> None:
    """Train a tagger on annotated expressions."""
    _tagger("find", data, output, options)


@app.command()
@command
def usage(data: Data, output: Folder, *, options: TrainTaggerOptions) -> None:
    """Train on uses labelled idiomatic or literal."""
    _tagger("usage", data, output, options)


@app.command()
@command
def judge(
    labels: Annotated[Path, typer.Argument(help="A table of expressions with a label column.")],
    output: Folder,
    *,
    options: TrainJudgeOptions,
) -> None:
    """Train on decisions about which expressions deserve an entry."""
    from phraseme.api.train import train_judge

    train_judge(labels, output, options)
    say(f"Use it with: phraseme judge INPUT --model {output}")
