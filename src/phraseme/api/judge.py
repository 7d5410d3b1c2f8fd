"""`judge`: whether an expression deserves a dictionary entry."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from phraseme import progress
from phraseme.api.calling import as_frame
from phraseme.errors import InputError
from phraseme.formats import lmf, word_list
from phraseme.formats.files import extension
from phraseme.formats.inputs import TABLES, Input, frame_table, is_pandas, read_table, sniff
from phraseme.formats.outputs import ROW, Result
from phraseme.formats.shapes import column_names
from phraseme.formats.table import Table
from phraseme.lexicalisation.candidates import Candidate, installed_wordnet, multi_word_senses, open_wordnet
from phraseme.lexicalisation.dictionaries import Dictionaries
from phraseme.options import Candidates, JudgeOptions, listed

if TYPE_CHECKING:
    from phraseme.lexicalisation.judge import Judge, Judgement

log = logging.getLogger(__name__)

_SHOWN = (
    "gloss_similarity",
    "gloss_overlap",
    "slope",
    "association",
    "frequency",
    "resemblance_moby",
    "resemblance_webster",
    "resemblance_current",
)
_ROLES = ("expression", "definition", "hypernym")
_LONGEST_EXPRESSION = 1000  # characters


@dataclass(frozen=True)
class Docket:
    """What is to be judged. `own` has a row for each candidate, and is the user's `table` if there is one."""

    candidates: list[Candidate]
    set_aside: list[str | None]
    own: pl.DataFrame
    table: Table | None = None
    wordnet: lmf.Wordnet | None = None


def table_of(given: Any, options: Candidates) -> Table | None:
    if isinstance(given, pl.DataFrame) or is_pandas(given):
        return frame_table(given)
    if not isinstance(given, PathLike):
        return None
    format, lines = sniff(Path(given), options, named := column_names(options))
    if format not in TABLES:
        names = word_list.from_lines(lines, Path(given))
        return Table(pl.DataFrame({"expression": names}), str(given))
    return read_table(
        Path(given), format, lines, options, named, lambda t: t.required("expression", options.expression_column)
    )


def _columns(table: Table, options: Candidates) -> dict[str, str]:
    columns = {role: table.optional(role, getattr(options, f"{role}_column")) for role in _ROLES[1:]}
    found = {role: name for role, name in columns.items() if name}
    return {"expression": table.required("expression", options.expression_column), **found}


def candidates_of(table: Table, options: Candidates) -> list[Candidate]:
    columns = _columns(table, options)
    cells = [
        table.strings(columns[role]).to_list() if role in columns else [""] * table.frame.height for role in _ROLES
    ]
    return [Candidate.tidied(*row) for row in zip(*cells, strict=True)]


def open_docket(given: Input | None, options: JudgeOptions) -> Docket:
    if (given is None) == (options.wordnet is None):
        raise InputError("give one input: a table, a WN-LMF file, --text or --wordnet.")
    if options.wordnet or (isinstance(given, PathLike) and extension(Path(given)) == "xml"):
        wordnet = installed_wordnet(options.wordnet) if options.wordnet else open_wordnet(Path(given))  # type: ignore[arg-type]
        senses = multi_word_senses(wordnet)
        rows = [(sense.id, each.expression, sense.pos, sense.language, *each[1:]) for sense, each, _ in senses]
        own = pl.DataFrame(
            rows,
            dict.fromkeys(["id", "expression", "pos", "language", "definition", "hypernym"], pl.String),
            orient="row",
        )
        reasons = [each.set_aside if options.filter else None for each in senses]
        return Docket([each.candidate for each in senses], reasons, own, wordnet=wordnet)
    if table := table_of(given, options):
        candidates, own = candidates_of(table, options), table.frame
    else:
        names = [given] if isinstance(given, str) else list(given)  # type: ignore[arg-type]
        if not names or not all(isinstance(name, str) and name.strip() for name in names):
            raise InputError("give each expression as a string with words in it.")
        candidates = [Candidate.tidied(str(name), options.definition or "", options.hypernym or "") for name in names]
        own = pl.DataFrame({"expression": names})
    for number, each in enumerate(candidates, 1):
        if len(each.expression) > _LONGEST_EXPRESSION:
            raise InputError(f"expression {number} has more than {_LONGEST_EXPRESSION:,} characters. Check the column.")
    return Docket(candidates, [None if each.expression else "no expression" for each in candidates], own, table)


def _prepared(docket: Docket, options: JudgeOptions) -> tuple["Judge", Docket, Dictionaries | None]:
    if not 0 <= options.threshold <= 1:
        raise InputError("--threshold must be from 0 to 1.")
    dictionaries = Dictionaries(listed(options.dictionary), options.dictionary_encoding) if options.dictionary else None

    from phraseme.lexicalisation.judge import load_judge

    model = load_judge(options.model, options.precision, options.device)
    if docket.wordnet:
        foreign = [
            f"not in {model.settings.language}" if own != model.settings.language else None
            for own in docket.own["language"]
        ]
        docket = replace(docket, set_aside=[one or other for one, other in zip(foreign, docket.set_aside, strict=True)])
    return model, docket, dictionaries


def _kept(docket: Docket) -> Iterable[Candidate]:
    kept = [each for each, reason in zip(docket.candidates, docket.set_aside, strict=True) if not reason]
    return progress.track(kept, "Judging")


def run(input: Input | None, options: JudgeOptions) -> Result:
    return decide(open_docket(input, options), options)


def decide(docket: Docket, options: JudgeOptions) -> Result:
    model, docket, dictionaries = _prepared(docket, options)
    judgements = model.judge(_kept(docket), dictionaries)
    records = [
        {"verdict": "set aside", "note": reason}
        if reason
        else _record(next(judgements), dictionaries, options.threshold)
        for reason in docket.set_aside
    ]
    if bare := sum(record["note"] == "no definition" for record in records):
        log.info("Judged without a definition, from their words alone: %d.", bare)
    types = {"lexicalised": pl.Float64, "verdict": pl.String, "reason": pl.String, "note": pl.String}
    evidence = dict.fromkeys(_SHOWN, pl.Float64) | {"dictionary_hits": pl.Int64}
    added = pl.DataFrame(records, types | evidence)
    added.insert_column(2, added["lexicalised"].rank("min", descending=True).cast(pl.Int64).rename("rank"))
    if docket.table:
        frame = added.with_row_index(ROW)
    else:
        frame = (
            docket.own.hstack(added).sort("rank", nulls_last=True, maintain_order=True)
            if docket.wordnet
            else docket.own.hstack(added)
        )
    conventions = {
        "judge": model.identity,
        "model": model.witnesses.scorer.conventions["model"],
        "precision": options.precision,
        "dictionary": ",".join(dictionaries.names) if dictionaries else "none",
        "threshold": str(options.threshold),
    }
    roles = _columns(docket.table, options) if docket.table else {name: name for name in _ROLES if name in docket.own}
    return replace(Result.of_frame(frame, conventions, docket.table), roles=roles)


def _record(judgement: "Judgement", dictionaries: Dictionaries | None, threshold: float) -> dict[str, Any]:
    return {name: judgement.evidence[name] for name in _SHOWN} | {
        "lexicalised": judgement.lexicalised,
        "verdict": "lexicalised" if judgement.lexicalised >= threshold else "not lexicalised",
        "reason": judgement.reason,
        "note": None if judgement.candidate.definition else "no definition",
        "dictionary_hits": dictionaries and dictionaries.hits(judgement.candidate.expression),
    }


def doubts(frames: Iterable[pl.DataFrame]) -> dict[str, float]:
    """The senses of an audit that are to be flagged, with the probability that they are not lexicalised."""
    flagged = pl.concat(frames).filter(verdict="not lexicalised")
    return dict(zip(flagged["id"], 1 - flagged["lexicalised"], strict=True))


def judge(input: Input | None = None, /, **options: Any) -> Any:
    """Does this expression deserve an entry? One row per sense."""
    return as_frame(run(input, JudgeOptions(**options)), input)


def iter_judge(input: Input | None = None, /, **options: Any) -> Iterator["Judgement"]:
    """The judgements one by one, in the order of the input, less what is set aside."""
    chosen = JudgeOptions(**options)
    model, docket, dictionaries = _prepared(open_docket(input, chosen), chosen)
    return model.judge(_kept(docket), dictionaries)
