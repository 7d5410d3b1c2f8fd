"""The whole study, in the order of its report."""

import logging
import time
from collections.abc import Sequence
from pathlib import Path

from phraseme.errors import InputError, ModelError
from phraseme.evaluation.datasets import fetch
from phraseme.formats.corpus import FORMATS
from phraseme.formats.inputs import open_source
from phraseme.options import GPT2, Reading, SlopeStudyOptions, listed
from phraseme.report.study import Report
from phraseme.studies.slope import corpus, corpus_further, idioms
from phraseme.studies.slope.material import SUMMARY, Sample, Scorer, annotated, matched
from phraseme.text import Text

log = logging.getLogger(__name__)

_FEWEST_EXPRESSIONS = 50


def run(folder: Path, options: SlopeStudyOptions) -> Path:
    started = time.monotonic()
    report = Report("Surprisal slope and multi-word expressions: a reproduction", folder)
    scorer = Scorer(options, report)
    paths = [_own_corpus(Path(options.corpus))] if options.corpus else [fetch("dimsum-train"), fetch("dimsum-test")]
    semeval = None if options.corpus else fetch("semeval-train")
    name = paths[0].name if options.corpus else "DiMSUM"
    report.say(
        "This redoes the analyses of Alves, Bagdasarov and Teich, “Surprisal Dynamics for the Detection of Multi-Word "
        f"Expressions in English”, with the model {options.model} on {name}. The paper's figures are always those of "
        "GPT-2 on DiMSUM and SemEval-2022. As in the paper, a sentence is the context, split words are joined by "
        "spaces, and a word's surprisal is the plain sum over its subwords. Brackets hold 95% bootstrap intervals, "
        "which resample sentences in a corpus and expression types in the idiom data."
    )
    report.heading(f"Expressions against random n-grams: {name}")
    report.say(
        "Each expression is matched by one continuous n-gram of its length, drawn evenly and without replacement from "
        f"all that are not themselves an annotated expression (seed {options.seed})."
    )
    log.info("Scoring %s.", name)
    texts = scorer.corpus(paths)
    sample = _sample(texts, options.seed)
    corpus.write(report, sample)
    uses = {}
    if semeval:
        log.info("Scoring SemEval-2022.")
        report.heading("Idiomatic against literal: SemEval-2022")
        uses = idioms.semeval(semeval, scorer, options)
        idioms.write(report, uses)
        if options.model == GPT2:
            _differences(report, sample)
    report.results["seconds_for_the_paper"] = round(time.monotonic() - started)
    if options.paper_only:
        return report.save()

    log.info("Going past the paper.")
    report.heading("Past the paper")
    last_file = [text for text in texts if text.file == texts[-1].file]
    corpus_further.as_tagger(report, last_file, name if options.corpus else "DiMSUM's test set")
    _conventions(report, scorer, paths, sample)
    corpus_further.other_measures(report, texts, options.seed)
    corpus_further.pooled(report, texts, options.seed)
    corpus_further.within_and_across(report, sample)
    if uses:
        try:
            uses["MAGPIE, a random sample"] = idioms.magpie(fetch("magpie"), options)
        except InputError as error:
            _left_out(report, "MAGPIE", error)
        idioms.further(report, uses)
        _elsewhere(report, scorer, paths, sample, options)
    return report.save()


def _own_corpus(path: Path) -> Path:
    source = open_source(path, Reading())
    if source.format not in FORMATS or len(annotated(list(source.texts))) < _FEWEST_EXPRESSIONS:
        raise InputError(f"the study needs a corpus with at least {_FEWEST_EXPRESSIONS} annotated expressions.", path)
    return path


def _sample(texts: Sequence[Text], seed: int) -> Sample:
    return Sample(texts, matched(texts, annotated(texts), seed))


def _left_out(report: Report, what: str, error: Exception) -> None:
    log.warning("%s is left out: %s", what, error)
    report.say(f"{what} is left out of this run, because it could not be had.")


def _conventions(report: Report, scorer: Scorer, paths: Sequence[Path], sample: Sample) -> None:
    report.heading("The word-boundary correction, and natural spacing", 3)
    report.say(
        "The same items throughout, less any in which a word has no token of its own. The last row is phraseme's "
        "default."
    )
    rows = [
        (f"{spacing}, {sums}", *Sample(scorer.corpus(paths, join, correction), sample.items).summary())
        for join, spacing in (("spaces", "Joined by spaces"), ("natural", "Natural spacing"))
        for correction, sums in ((False, "plain sums"), (True, "corrected"))
    ]
    report.table("conventions", "Conventions, %", ["", *SUMMARY], rows)


def _elsewhere(
    report: Report, scorer: Scorer, paths: Sequence[Path], sample: Sample, options: SlopeStudyOptions
) -> None:
    report.heading("Another corpus, and other models", 3)
    report.say("PARSEME marks verbal expressions only, so some of its random n-grams are expressions of other kinds.")
    rows = [(f"DiMSUM, {options.model}", *sample.summary())]
    others = [
        ("PARSEME English", ""),
        *(("DiMSUM", model) for model in listed(options.other_models) if model != options.model),
    ]
    for name, model in others:
        label = f"{name}, {model or options.model}"
        log.info("Scoring %s.", label)
        try:
            texts = scorer.corpus(paths if model else [fetch("parseme-en")], model=model)
            rows.append((label, *_sample(texts, options.seed).summary()))
        except (InputError, ModelError) as error:
            _left_out(report, label, error)
    report.table("elsewhere", "Under the paper's conventions, %", ["", *SUMMARY], rows)


def _differences(report: Report, sample: Sample) -> None:
    report.heading("Where we differ from the paper, and why")
    shares = [
        100 * (other.slopes[~other.labels] < 0).mean() for other in (_sample(sample.texts, seed) for seed in range(10))
    ]
    report.results["random_share_by_seed"] = shares
    for paragraph in (
        "Expressions. The files hold 25 more continuous expressions than the paper counts. The cause is not known.",
        "Random n-grams. The paper gives neither its seed nor its sampling rule. Over ten seeds our share of negative "
        f"slopes runs from {min(shares):.1f}% to {max(shares):.1f}%. Precision, F1, the GAM and the right half of "
        "Table 3 all depend on this sample. How much of the gap in pseudo R² it explains is not known.",
        "Figure 2. Both curves peak near 0.8 at moderate negative slopes, and again at positive ones. The paper's "
        "rises towards 1 at the far left, where ours falls; so few items lie there that our band spans most of the "
        "scale.",
        "Units. The paper's formula is in bits, as our figures are, but the library that it used returns nats. Signs, "
        "counts and scores are the same in both; the axes of Figures 2 to 4 are not.",
        "False positives. Our n-grams may hold punctuation. No such pattern is in the paper's Table 3, so its sample "
        "may have left punctuation out.",
        "SemEval. Every sentence can be scored. The single-token subset gives all seven rows of the paper's Table 5, "
        "so we infer that the paper lost sentences in that way, and not through encoding. The loss is not random, and "
        "it widens the gap between idiomatic and literal in Table 4. Even so our subset has fewer sentences, fewer "
        "types and fewer positive deltas among literal uses than the paper reports. The cause of that is not known.",
        "Types. Seven of 163 leaves 95.7% of types, where the paper prints 95.9%.",
        "The shared task. The paper sets its F1 beside the shared task's, but the two are not comparable: on a "
        "balanced sample, always answering yes scores 66.7.",
    ):
        report.say(paragraph)
