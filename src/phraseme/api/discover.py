"""`discover`: the expressions that characterise a corpus."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from phraseme.api.calling import as_frame, public
from phraseme.discovery import columns, ranking
from phraseme.discovery.documents import paths_in, placed_texts
from phraseme.discovery.inventory import Inventory
from phraseme.discovery.keys import Keys
from phraseme.discovery.totals import open_totals
from phraseme.errors import InputError
from phraseme.formats import word_list
from phraseme.formats.files import extension
from phraseme.formats.inputs import Input, files_of
from phraseme.formats.outputs import Result
from phraseme.lexicalisation.candidates import installed_wordnet, open_wordnet
from phraseme.options import DiscoverOptions, listed
from phraseme.runs.annotating import tolerance
from phraseme.runs.folder import open_run

log = logging.getLogger(__name__)

Corpus = Input | Sequence["PathLike[str]"]
_BY_GROUP = ("typical_of", "keyness", "frequency_", "per_million_")


class Discovery(NamedTuple):
    expression: str
    score: float
    frequency: int
    measures: dict[str, Any]  # the other columns
    examples: list[tuple[str, str]]  # each with its place


def run(input: Corpus, options: DiscoverOptions) -> Result:
    """Which expressions characterise this corpus? One row per type, best first."""
    types, result = inventory(input, options)
    modelled = () if options.counts_only else ("category", *columns.MODELLED)
    by_group = [name for name in types.columns if name.startswith(_BY_GROUP)]
    by_group.sort(key=lambda name: name not in _BY_GROUP)
    shown = types.select("expression", "score", *columns.COUNTED, *modelled, *by_group, *columns.SHOWN)
    shown = shown.with_columns(pl.col(pl.Float64).round(9))  # sums differ beyond that with their order
    return replace(result, tabulate=lambda _: iter([shown]))


def inventory(input: Corpus, options: DiscoverOptions) -> tuple[pl.DataFrame, Result]:
    """All that is measured of each type, and a result that has no rows yet."""
    _check(options)
    known = _known(options)
    skip, unreadable = tolerance(options)
    texts = placed_texts(input, options, skip)
    lists = [path for path in map(Path, listed(options.not_in)) if path.is_file()]
    with open_run(options) as run, open_totals(run.folder) as totals:
        conventions = {} if options.counts_only else run.workers.call(partial(_conventions, options))
        run.begin(
            "discover", options, [file for path in paths_in(input) for file in files_of(path)] + lists, conventions
        )
        types = Inventory(run, totals, options).make(texts, known)
    if types.is_empty():
        log.warning("No type is frequent enough. Lower --min-count, or add --exhaustive.")
    sampled = {} if options.counts_only else {"samples": "all" if options.exhaustive else options.samples}
    own = {name: getattr(options, name) for name in ("language", "lemmatise", "min_count", "max_words", "seed")}
    conventions |= {name.replace("_", "-"): str(value).lower() for name, value in (own | sampled).items()}
    return types, replace(Result.of_frame(pl.DataFrame(), conventions), unreadable=unreadable)


def _conventions(options: DiscoverOptions) -> dict[str, str]:
    from phraseme.discovery.examining import conventions

    return conventions(options)


def _check(options: DiscoverOptions) -> None:
    if min(options.min_count, options.samples) < 1 or (options.top or 0) < 0 or not 2 <= options.max_words <= 8:
        raise InputError("--min-count and --samples must be at least 1, --top at least 0, and --max-words 2 to 8.")
    if options.counts_only and options.exhaustive:
        raise InputError("--exhaustive needs the models. Leave out --counts-only.")
    if options.language != "en" and not (options.counts_only or options.tagger):
        raise InputError("the shipped tagger is English. Add --counts-only, or --tagger with --model.")
    choices = ["score", *columns.COUNTED, *(() if options.counts_only else columns.MODELLED)]
    if options.rank_by not in (choices := choices + ["keyness"] * bool(options.group_by)):
        raise InputError(f"cannot rank by '{options.rank_by}'. Choose from {', '.join(choices)}.")


def _known(options: DiscoverOptions) -> set[str]:
    keys, known = Keys(options.language, options.lemmatise), set[str]()
    for name in listed(options.not_in):
        path = Path(name)
        if name == "wordnet" and not path.exists():
            known.update(ranking.listed(keys))
        elif extension(path) == "xml" or (":" in name and not path.suffix[1:].isalpha() and not path.exists()):
            wordnet = open_wordnet(path) if extension(path) == "xml" else installed_wordnet(name)
            known |= keys.of_entries(sense.lemma for sense in wordnet.senses)
        else:
            known |= keys.of_entries(entry for entry, _ in word_list.read(path, options.not_in_encoding, "--not-in"))
    return known


def _discoveries(result: Result, _given: object) -> Iterator[Discovery]:
    for frame in result.frames(one_type=True):
        for row in frame.iter_rows(named=True):
            cells = [row.pop(name) for name in columns.SHOWN]
            examples = [pair for pair in zip(cells[::2], cells[1::2], strict=True) if pair[0]]
            yield Discovery(row.pop("expression"), row.pop("score"), row.pop("frequency"), row, examples)


discover = public("discover", run, DiscoverOptions, as_frame)
iter_discover = public("iter_discover", run, DiscoverOptions, _discoveries)
