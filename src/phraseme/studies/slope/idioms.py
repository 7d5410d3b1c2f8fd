"""The paper's second half: idiomatic against literal uses, and whether the difference holds."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import phraseme
from phraseme.evaluation.bootstrap import bootstrap, mean_estimate
from phraseme.evaluation.classification import auc
from phraseme.formats.files import read_lines
from phraseme.identification.locating import locate
from phraseme.options import SlopeStudyOptions
from phraseme.predictability import measures
from phraseme.report.study import BLUE, ORANGE, Report
from phraseme.studies.slope.corpus import shown_p
from phraseme.studies.slope.material import Scorer
from phraseme.text import Text
from phraseme.text.splitting import split_words

_MAGPIE_SAMPLE = 3000
PAPER_TABLE_5 = {
    "heavy cross": (7, 2, 1, 2),
    "big cheese": (15, 4, 3, 3),
    "day shift": (0, 0, 13, 10),
    "big wig": (10, 1, 3, 0),
    "spinning jenny": (1, 0, 0, 0),
    "white spirit": (17, 1, 2, 0),
    "fashion plate": (18, 2, 0, 0),
}


@dataclass(frozen=True)
class Uses:
    types: Any
    idiomatic: Any
    slopes: Any

    def where(self, chosen: Any) -> "Uses":
        return Uses(self.types[chosen], self.idiomatic[chosen], self.slopes[chosen])

    @property
    def known(self) -> "Uses":
        return self.where(~np.isnan(self.slopes))


def semeval(path: Path, scorer: Scorer, options: SlopeStudyOptions) -> dict[str, Uses]:
    table = pl.read_csv(path, infer_schema=False).filter(Language="EN")
    texts = scorer.texts([split_words(Text(number, target)) for number, target in enumerate(table["Target"], 1)])
    first, single = [], []
    for text, name in zip(texts, table["MWE"], strict=True):
        members = locate(text, name)[0]
        first.append(measures.slope([text.scores[member].surprisal for member in members]))
        single.append(measures.slope([_looked_up(text, word) for word in name.lower().split()]))
    conventions: Any = {"model": options.model, "device": options.device, "precision": options.precision}
    after = phraseme.slope(table, preceding_column="Previous", correction=False, **conventions)["slope"].to_numpy()
    whole = Uses(table["MWE"].to_numpy(), (table["Label"] == "0").to_numpy(), np.array(first, dtype=float))
    return {
        "All sentences": whole.known,
        "Single-token subset": replace(whole, slopes=np.array(single, dtype=float)).known,
        "All, after the preceding sentence": replace(whole, slopes=after).known,
    }


def _looked_up(text: Text, word: str) -> float | None:
    """The first token that spells this word, wherever it stands. Only this gives the paper's Table 5."""
    subwords = (subword for score in text.scores for subword in score.subwords)
    return next((value for token, value in subwords if token.lstrip("Ġ▁").lower() == word), None)


def write(report: Report, sets: dict[str, Uses]) -> None:
    report.say(
        "The paper scored 2,755 of the 3,327 English training sentences, and puts the loss down to encoding. We give "
        "all sentences, with the first occurrence of the expression in each, and a subset made as we infer that the "
        "paper's was: each word of the expression is looked up among the sentence's tokens, and the first token that "
        "spells it is taken. That loses inflected words and words of several subwords, and sometimes takes a word "
        "outside the expression, as in “night shift and day shift”."
    )
    paper = {"Idiomatic": (170, 1254, 88.1), "Literal": (231, 1100, 82.6), "All": (401, 2354, 85.4)}
    for number, (name, uses) in enumerate(sets.items()):
        rows = []
        for label, chosen in zip(paper, (uses.idiomatic, ~uses.idiomatic, np.ones_like(uses.idiomatic)), strict=True):
            negative = uses.slopes[chosen] < 0
            share = mean_estimate(100.0 * negative, uses.types[chosen])
            rows.append((label, int((~negative).sum()), int(negative.sum()), share, *paper[label]))
        header = ["", "Positive", "Negative", "Negative, %", "Paper's positive", "Paper's negative", "Paper's %"]
        report.table(f"table4_{('all', 'subset', 'context')[number]}", f"Table 4. Deltas: {name.lower()}", header, rows)
    report.say("The paper gives no figures for the run with context, only that it brought no improvement.")
    header = ["", "Coefficient", "p", "Paper's p", "p, with errors clustered by type"]
    regressions = [(name, *_regression(uses)) for name, uses in sets.items()]
    report.table("regression", "Logistic regression of “literal” on the delta", header, regressions, digits=3)

    compared = dict(list(sets.items())[:2])
    with report.figure("figure4", "Figure 4. Deltas by usage", "", "Delta (bits)") as axes:
        groups = [uses.slopes[uses.idiomatic == label] for uses in compared.values() for label in (True, False)]
        names = [f"{label}\n{name.lower()}" for name in compared for label in ("Idiomatic", "Literal")]
        boxes = axes.boxplot(
            groups, tick_labels=names, patch_artist=True, medianprops={"color": "black"}, flierprops={"ms": 3}
        )
        for box, colour in zip(boxes["boxes"], (BLUE, ORANGE) * 2, strict=True):
            box.set_facecolor(colour)
        axes.axhline(0, color="grey", linewidth=0.6)
    counts = []
    for key, (name, uses) in zip(("all", "subset"), compared.items(), strict=True):
        rows_5 = list(_mostly_positive(uses))
        header = ["", "Idiomatic +", "Idiomatic −", "Literal +", "Literal −", "Paper's row"]
        report.table(
            f"table5_{key}", f"Table 5. Types with more positive than negative deltas: {name.lower()}", header, rows_5
        )
        counts.append((name, len(set(uses.types)), len(rows_5)))
    report.table("types", "The count by type", ["", "Types", "Mostly positive"], [*counts, ("Paper", 163, 7)])


def _regression(uses: Uses) -> tuple[Any, ...]:
    from statsmodels.api import Logit, add_constant

    model = Logit(~uses.idiomatic, add_constant(uses.slopes))
    plain = model.fit(disp=False)
    groups = np.unique(uses.types, return_inverse=True)[1]
    clustered = model.fit(disp=False, cov_type="cluster", cov_kwds={"groups": groups})
    return float(plain.params[1]), shown_p(plain.pvalues[1]), "< .001", shown_p(clustered.pvalues[1])


def _mostly_positive(uses: Uses) -> Iterator[tuple[Any, ...]]:
    for name in dict.fromkeys(uses.types):
        own = uses.where(uses.types == name)
        if (own.slopes > 0).sum() > (own.slopes < 0).sum():
            cells = (
                int(((own.idiomatic == label) & (sign * own.slopes > 0)).sum())
                for label in (True, False)
                for sign in (1, -1)
            )
            yield name, *cells, ", ".join(map(str, PAPER_TABLE_5.get(name, ["not listed"])))


def magpie(path: Path, options: SlopeStudyOptions) -> Uses:
    rows = [line.split("\t") for line in read_lines(path)][1:]
    chosen = random.Random(options.seed).sample(
        [row for row in rows if row[3] in ("figurative", "literal")], _MAGPIE_SAMPLE
    )
    table = pl.DataFrame(
        [(row[0], row[2], row[3]) for row in chosen], ["sentence", "expression", "usage"], orient="row"
    )
    frame = phraseme.slope(
        table, model=options.model, device=options.device, precision=options.precision, correction=False
    )
    return Uses(
        frame["expression"].to_numpy(), (frame["usage"] == "figurative").to_numpy(), frame["slope"].to_numpy()
    ).known


def further(report: Report, sets: dict[str, Uses]) -> None:
    report.heading("Does the difference between idiomatic and literal hold?", 3)
    report.say(
        "Differences are idiomatic less literal, so the paper predicts negative ones. Intervals resample expression "
        "types, as the sentences of one type are far from independent. The last column compares uses within each type "
        "that has both, and averages over those types. Of the "
        f"{_MAGPIE_SAMPLE:,} sentences drawn from MAGPIE, those that change the idiom's words have no slope and are "
        "left out."
    )
    rows = []
    for name, uses in sets.items():

        def difference(rows: Any, uses: Uses = uses) -> float:
            drawn = uses.where(rows)
            return float(drawn.slopes[drawn.idiomatic].mean() - drawn.slopes[~drawn.idiomatic].mean())

        def area(rows: Any, uses: Uses = uses) -> float:
            return 100 * auc(uses.idiomatic[rows], -uses.slopes[rows])

        of_types = (np.flatnonzero(uses.types == each) for each in dict.fromkeys(uses.types))
        within = [difference(own) for own in of_types if 0 < uses.idiomatic[own].sum() < len(own)]
        estimates = bootstrap(area, uses.types), bootstrap(difference, uses.types)
        rows.append((name, len(uses.slopes), *estimates, len(within), mean_estimate(within, range(len(within)))))
    header = ["", "Sentences", "AUC, %", "Difference, bits", "Types with both", "Difference within a type"]
    report.table("idiomatic_against_literal", "Slope by usage", header, rows)
