"""The paper's first half: the slopes of annotated expressions against those of random n-grams."""

import contextlib
import io
import warnings
from collections import Counter, defaultdict
from typing import Any

import numpy as np

from phraseme.report.study import BLUE, GREY, ORANGE, Report
from phraseme.studies.slope.material import Sample, annotated, forms, tags

_PAPER_PATTERNS = {
    True: ["PROPN PROPN", "NOUN NOUN", "VERB NOUN", "DET NOUN", "ADP NOUN"],
    False: ["ADJ NOUN", "VERB PRON", "NOUN ADP", "VERB DET", "PRON VERB"],
}


def write(report: Report, sample: Sample) -> None:
    _lengths(report, sample)
    _signs(report, sample)
    _curve(report, sample)
    if any(word.tag for text in sample.texts for word in text.words):
        _parts_of_speech(report, sample)
        _errors(report, sample)
    else:
        report.say("This corpus has no part-of-speech tags, which Figure 3 and Tables 2 and 3 need.")


def _lengths(report: Report, sample: Sample) -> None:
    items = annotated(sample.texts)
    gapped = [item for item in items if item.members[-1] - item.members[0] >= len(item.members)]
    gapped_types = {forms(sample.texts, item) for item in gapped}
    whole_types = {forms(sample.texts, item) for item in set(items) - set(gapped)}
    rows = [
        ("Sentences", len(sample.texts), 5799),
        ("Expressions", len(items), 5044),
        ("Discontinuous", len(gapped), 503),
        ("Distinct continuous, ignoring case", len(whole_types), 3304),
        ("Distinct discontinuous, ignoring case", len(gapped_types), 416),
    ]
    report.table("corpus", "The corpus", ["", "Ours", "Paper"], rows)
    lengths = Counter(len(item.members) for item in items)
    report.results["lengths"] = dict(sorted(lengths.items()))
    with report.figure("figure1", "Figure 1. Expressions by length", "Words", "Expressions") as axes:
        axes.bar_label(axes.bar(list(lengths), list(lengths.values()), color=BLUE))
        axes.set_xticks(range(2, max(lengths) + 1))


def _signs(report: Report, sample: Sample) -> None:
    negative = sample.slopes < 0
    rows = [
        (name, int(negative[chosen].sum()), count, sample.negative_share(chosen), share)
        for name, chosen, count, share in [
            ("Expressions", sample.labels, 3998, 79.3),
            ("Random n-grams", ~sample.labels, 2591, 51.4),
        ]
    ]
    report.table("table1", "Table 1. Negative slopes", ["", "Count", "Paper's count", "%", "Paper's %"], rows)
    scores = [
        (name.title(), sample.score(name, negative), paper, sample.score(name, np.ones_like(negative)))
        for name, paper in (("precision", 60.6), ("recall", 79.3), ("f1", 68.7))
    ]
    report.table(
        "rule", "The rule “a negative slope means an expression”", ["%", "Ours", "Paper", "Always yes"], scores
    )


def _curve(report: Report, sample: Sample) -> None:
    from pygam import LogisticGAM, s

    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        model = LogisticGAM(s(0)).fit(sample.slopes[:, None], sample.labels)
        grid = np.linspace(sample.slopes.min(), sample.slopes.max(), 300)[:, None]
        curve, band = model.predict_mu(grid), model.confidence_intervals(grid)
    explained, p_value = model.statistics_["pseudo_r2"]["explained_deviance"], model.statistics_["p_values"][0]
    report.results["gam_p_value"] = float(p_value)
    rows = [("Pseudo R² (explained deviance)", float(explained), 0.0911), ("p", shown_p(p_value), "< .001")]
    report.table("gam", "The logistic GAM, with slope as its one smooth term", ["", "Ours", "Paper"], rows, digits=3)
    caption = (
        "Figure 2. The GAM's probability of an expression, with its 95% band. Ticks: expressions above, n-grams below."
    )
    with report.figure("figure2", caption, "Slope (bits per word)", "Probability of an expression") as axes:
        axes.fill_between(grid[:, 0], band[:, 0], band[:, 1], color=BLUE, alpha=0.2, linewidth=0)
        axes.plot(grid[:, 0], curve, color=BLUE)
        axes.axvline(0, color=GREY, linewidth=0.6)
        for chosen, height, colour in ((sample.labels, 1.04, BLUE), (~sample.labels, -0.04, ORANGE)):
            axes.plot(sample.slopes[chosen], np.full(chosen.sum(), height), "|", color=colour, alpha=0.15)


def shown_p(value: float) -> str:
    return "< .001" if value < 0.001 else f"{value:.3f}"


def _parts_of_speech(report: Report, sample: Sample) -> None:
    by_tag = defaultdict(list)
    for text in sample.texts:
        for word, score in zip(text.words, text.scores, strict=True):
            if word.tag and score.surprisal is not None:
                by_tag[word.tag].append(score.surprisal)
    order = sorted(by_tag, key=lambda tag: -np.mean(by_tag[tag]))
    means, deviations = ([float(measure(by_tag[tag])) for tag in order] for measure in (np.mean, np.std))
    report.results["by_part_of_speech"] = {
        t: {"mean": m, "sd": d} for t, m, d in zip(order, means, deviations, strict=True)
    }
    caption = "Figure 3. Surprisal by part of speech: mean and standard deviation"
    with report.figure("figure3", caption, "", "Surprisal (bits)") as axes:
        axes.bar(order, means, yerr=deviations, color=BLUE, ecolor=GREY, capsize=3)
        axes.tick_params("x", rotation=60)
    rows = []
    for name, slopes, paper in [
        ("None", sample.slopes, (60.58, 79.26, 68.67)),
        ("Divided by the tag's mean", sample.measure("slope_pos_mean"), (59.19, 77.93, 67.28)),
        ("Min-max within the tag", sample.measure("slope_pos_minmax"), (60.01, 82.81, 69.59)),
    ]:
        ours = [sample.score(score, slopes < 0) for score in ("precision", "recall", "f1")]
        rows.append((name, *(value for pair in zip(ours, paper, strict=True) for value in pair)))
    header = ["Normalisation", "P", "Paper's P", "R", "Paper's R", "F1", "Paper's F1"]
    report.table("table2", "Table 2. Surprisal normalised by part of speech", header, rows)


def _errors(report: Report, sample: Sample) -> None:
    for is_expression, name, caption in [
        (True, "table3_false_negatives", "Table 3, left. Expressions whose slope is not negative"),
        (False, "table3_false_positives", "Table 3, right. Random n-grams whose slope is negative"),
    ]:
        wrong: dict[str, list[str]] = defaultdict(list)
        for item, slope in zip(sample.items, sample.slopes, strict=True):
            if item.is_expression == is_expression != (slope < 0):
                wrong[tags(sample.texts, item)].append(sample.texts[item.sentence].spelling(item.members))
        ranked = sorted(wrong, key=lambda pattern: -len(wrong[pattern]))
        rows: list[tuple[Any, ...]] = [
            (
                pattern,
                len(wrong[pattern]),
                "; ".join(example for example, _ in Counter(wrong[pattern]).most_common(3)),
                theirs,
                ranked.index(theirs) + 1 if theirs in ranked else None,
            )
            for pattern, theirs in zip(ranked, _PAPER_PATTERNS[is_expression], strict=False)
        ]
        report.table(name, caption, ["Pattern", "Count", "Examples", "Paper's pattern", "Its rank here"], rows)
