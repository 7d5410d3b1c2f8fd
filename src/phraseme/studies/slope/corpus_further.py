"""Past the paper's first half: baselines, other conventions, other measures, pooling, gaps and subwords."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, get_args

import numpy as np

from phraseme.evaluation.bootstrap import bootstrap, f1_estimate, mean_estimate
from phraseme.evaluation.classification import auc
from phraseme.evaluation.identification import link_counts, total
from phraseme.options import Measure
from phraseme.predictability import measures
from phraseme.report.study import BLUE, ORANGE, Report
from phraseme.studies.slope.material import Item, Sample, annotated, forms, matched, other_ngrams, tags
from phraseme.text import Text

_FOLDS = 5
_POOLED_FROM = 3  # occurrences


def as_tagger(report: Report, texts: Sequence[Text], name: str) -> None:
    report.heading("The slope as a tagger", 3)
    report.say(
        "The paper's F1 comes from a balanced sample, in which every expression is handed over ready cut. A tagger "
        f"must find them in running text. Here two neighbours in {name} are linked when surprisal falls from one to "
        "the next, and the links are scored by DiMSUM's own measure. The shared task's best entries reached 54.8 to "
        "61.1."
    )
    rows = []
    for rule, always in (("Link where surprisal falls", False), ("Link all neighbours", True)):
        counts = []
        for text in texts:
            runs: list[list[int]] = []
            for index, score in enumerate(text.scores):
                falls = index and (measures.slope([text.scores[index - 1].surprisal, score.surprisal]) or 0) < 0
                if index and (always or falls):
                    runs[-1].append(index)
                else:
                    runs.append([index])
            counts.append(link_counts([each.members for each in text.expressions], list(map(tuple, runs))))
        rows.append((rule, 100 * total(counts).precision, 100 * total(counts).recall, f1_estimate(counts).times(100)))
    report.table("as_tagger", "Link scores, %", ["", "P", "R", "F1"], rows)


def other_measures(report: Report, texts: Sequence[Text], seed: int) -> None:
    report.heading("Other measures, and harder negatives", 3)
    report.say(
        f"Each row is a logistic regression, scored out of sample in {_FOLDS} folds that keep a word sequence in one "
        "fold. Only continuous expressions take part, as the n-grams are continuous. Corpus PMI and t-score are means "
        "over neighbouring members, counted in this corpus. The second set of n-grams has the expressions' own "
        "part-of-speech patterns, so word class cannot explain what is left."
    )
    items = [item for item in annotated(texts) if item.members[-1] - item.members[0] < len(item.members)]
    columns = []
    for like in (None, lambda item: tags(texts, item)):
        sample = Sample(texts, matched(texts, items, seed, like))
        features = {"slope": sample.slopes} | {name: sample.measure(name) for name in get_args(Measure)}
        by_model = list(features)
        features |= _association(texts, sample.items)
        sets = {name: [name] for name in features}
        sets |= {"All measures of slope": by_model, "Both corpus measures": list(features)[-2:], "All": list(features)}
        scores = {name: _cross_validated([features[n] for n in chosen], sample, seed) for name, chosen in sets.items()}
        columns.append(
            {name: (sample.auc(each), _gain(sample, each, scores["slope"])) for name, each in scores.items()}
        )
    rows = [(name, *columns[0][name], *columns[1][name]) for name in columns[0]]
    header = ["Measure", "Matched by length", "Gain on slope", "Matched by pattern", "Gain on slope, by pattern"]
    report.table("measures", "AUC, %. Chance is 50.", header, rows)
    with report.figure("measures", "The same AUCs, with their intervals", "", "AUC (%)") as axes:
        for column, shift, colour, label in zip(columns, (-0.15, 0.15), (BLUE, ORANGE), header[1::2], strict=True):
            value, low, high = np.array([estimate for estimate, _ in column.values()]).T
            errors = np.abs([value - low, high - value])
            axes.errorbar(
                np.arange(len(value)) + shift,
                value,
                errors,
                fmt="o" if shift < 0 else "s",
                color=colour,
                label=label,
                ms=4,
            )
        axes.axhline(50, color="grey", linewidth=0.6)
        axes.set_xticks(range(len(rows)), list(columns[0]), rotation=45, ha="right")


def _gain(sample: Sample, scores: Any, rival: Any) -> Any:
    def difference(rows: Any) -> float:
        return 100 * (auc(sample.labels[rows], scores[rows]) - auc(sample.labels[rows], rival[rows]))

    return bootstrap(difference, sample.sentences, samples=300)


def _association(texts: Sequence[Text], items: Sequence[Item]) -> dict[str, Any]:
    sentences = [[word.form.lower() for word in text.words] for text in texts]
    words = Counter(word for sentence in sentences for word in sentence)
    pairs = Counter(pair for sentence in sentences for pair in pairwise(sentence))
    size, pmi, t_score = words.total(), [], []
    for item in items:
        counts = [(pairs[a, b], words[a] * words[b] / size) for a, b in pairwise(forms(texts, item))]
        pmi.append(np.mean([math.log2(seen / expected) for seen, expected in counts]))
        t_score.append(np.mean([(seen - expected) / math.sqrt(seen) for seen, expected in counts]))
    return {"corpus PMI": np.array(pmi), "corpus t-score": np.array(t_score)}


def _cross_validated(features: Sequence[Any], sample: Sample, seed: int) -> Any:
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GroupKFold, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    # With no intercept, a fold's chance excess of one class cannot lower the AUC of the folds together.
    regression = LogisticRegression(max_iter=500, fit_intercept=False, class_weight="balanced")
    model = make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler(), regression)
    groups = [" ".join(forms(sample.texts, item)) for item in sample.items]
    folds = GroupKFold(_FOLDS, shuffle=True, random_state=seed)
    inputs = np.column_stack(features)
    return cross_val_predict(model, inputs, sample.labels, groups=groups, cv=folds, method="decision_function")


def pooled(report: Report, texts: Sequence[Text], seed: int) -> None:
    report.heading("Evidence pooled over a type's occurrences", 3)
    report.say(
        f"Expressions annotated at least {_POOLED_FROM} times, against n-grams of the same lengths that recur as often "
        f"and are never annotated. Each type is judged by one random occurrence, by {_POOLED_FROM}, and by all."
    )
    expressions = annotated(texts)
    positives, ever = _recurring(texts, expressions), {forms(texts, item) for item in expressions}
    chance, groups = random.Random(seed), list(positives.values())
    for length, count in sorted(Counter(map(len, positives)).items()):
        pool = [
            items for words, items in _recurring(texts, list(other_ngrams(texts, length))).items() if words not in ever
        ]
        groups += chance.sample(pool, min(count, len(pool)))
    samples = [sample for group in groups if (sample := Sample(texts, chance.sample(group, len(group)))).items]
    labels = np.array([sample.labels[0] for sample in samples], dtype=bool)
    rows = []
    for name, most in (("One occurrence", 1), (f"{_POOLED_FROM} occurrences", _POOLED_FROM), ("All occurrences", None)):
        means = np.array([sample.slopes[:most].mean() for sample in samples])
        shares = [mean_estimate(100.0 * (means[chosen] < 0), range(chosen.sum())) for chosen in (labels, ~labels)]
        area = bootstrap(lambda rows, means=means: 100 * auc(labels[rows], -means[rows]), range(len(samples)))  # type: ignore[misc]
        rows.append((name, int(labels.sum()), *shares, area))
    header = ["Mean slope of", "Expression types", "Negative, expressions", "Negative, n-grams", "AUC"]
    report.table("pooled", "Types, %. Intervals resample types.", header, rows)


def _recurring(texts: Sequence[Text], items: Sequence[Item]) -> dict[tuple[str, ...], list[Item]]:
    by_type = defaultdict(list)
    for item in items:
        by_type[forms(texts, item)].append(item)
    return {words: own for words, own in by_type.items() if len(own) >= _POOLED_FROM}


def within_and_across(report: Report, sample: Sample) -> None:
    report.heading("Gaps, and slopes inside a word", 3)
    gapped = np.array([item.members[-1] - item.members[0] >= len(item.members) for item in sample.items])
    sentences = np.array(sample.sentences)
    words = [
        (measures.slope([subword.surprisal for subword in score.subwords]), number)
        for number, text in enumerate(sample.texts)
        for word, score in zip(text.words, text.scores, strict=True)
        if len(score.subwords) > 1 and word.form.isalpha()
    ]
    kinds = {
        name: (sample.slopes[chosen], sentences[chosen].tolist())
        for name, chosen in [
            ("Continuous expressions", sample.labels & ~gapped),
            ("Discontinuous expressions", sample.labels & gapped),
            ("Random n-grams", ~sample.labels),
        ]
    }
    kinds["Subwords of one word"] = (np.array([slope for slope, _ in words], dtype=float), [n for _, n in words])
    rows = [
        (name, len(slopes), mean_estimate(100.0 * (slopes < 0), groups), mean_estimate(slopes, groups))
        for name, (slopes, groups) in kinds.items()
    ]
    report.table("within_and_across", "Slope across", ["", "Count", "Negative, %", "Mean slope, bits"], rows)
