"""`phraseme reproduce`."""

from pathlib import Path
from typing import Annotated

import typer

from phraseme.cli.console import say
from phraseme.cli.flags import command
from phraseme.errors import require_extra
from phraseme.options import LexicalisationStudyOptions, SlopeStudyOptions

app = typer.Typer(help="Do the papers hold?", no_args_is_help=True, rich_markup_mode=None)
Folder = Annotated[Path, typer.Option("--output", "-o", help="The folder for the report, figures and results.json.")]


def _prepare(folder: Path) -> None:
    from phraseme.formats.files import make_folder

    require_extra("studies", "a reproduction", "pygam", "sklearn", "statsmodels")
    make_folder(folder)


@app.command("surprisal-slope")
@command
def surprisal_slope(output: Folder, *, options: SlopeStudyOptions) -> None:
    """Alves, Bagdasarov and Teich on the slope of surprisal."""
    _prepare(output)
    from phraseme.studies.slope.study import run

    say(f"The report is {run(output, options)}")


@app.command("wordnet-lexicalisation")
@command
def wordnet_lexicalisation(output: Folder, *, options: LexicalisationStudyOptions) -> None:
    """Maziarz and others on which of WordNet's expressions are lexicalised."""
    _prepare(output)
    from phraseme.studies.lexicalisation.study import run

    say(f"The report is {run(output, options)}")
