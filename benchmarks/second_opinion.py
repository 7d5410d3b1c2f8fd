"""Would surprisal, or other evidence, improve the shipped tagger? Development data only. Needs PHRASEME_DATA.

A logistic regression rescores the tagger's candidates, and is cross-validated by sentence or by expression.
"""

import random
import sys
from pathlib import Path

import numpy as np

import phraseme
from phraseme.evaluation.bootstrap import bootstrap
from phraseme.evaluation.classification import auc, calibration_error, macro_f1
from phraseme.evaluation.identification import Counts, link_counts
from phraseme.identification.lexicon import shipped
from phraseme.identification.tagger import chain_logit, chains, load_tagger
from phraseme.lexicalisation.regression import fit_regression, folds
from phraseme.predictability.measures import word_frequency
from phraseme.text.spacing import join_words

sys.path.insert(0, str(Path(__file__).parents[1] / "recipes"))
import corpora

SYSTEMS = [(), ("surprisal",), ("form",), ("surprisal", "form")]


def evidence(sentences, candidates_of):
    """For each candidate: its sentence's number, its members, and its features by kind."""
    texts = [phraseme.Text(0, *join_words(each.forms), (range(len(each.forms)),)) for each in sentences]
    analyses = load_tagger().analyse([each.forms for each in sentences])
    for number, (sentence, analysis, text) in enumerate(
        zip(sentences, analyses, phraseme.iter_surprisal(texts), strict=True)
    ):
        listed = {members for members, _ in shipped().matches(sentence.forms)}
        for members in candidates_of(sentence, analysis):
            own, forms = list(members), [sentence.forms[member] for member in members]
            bits = np.array([text.scores[member].surprisal or 0.0 for member in members])
            expected = np.array([word_frequency(form, "en") for form in forms])
            slope = np.polyfit(range(len(bits)), bits, 1)[0] if len(bits) > 1 else 0.0
            capitals = np.mean([form[0].isupper() for form in forms])
            shape = [capitals, len(own) > 2, own[-1] - own[0] >= len(own), members in listed]
            features = {
                "find": [chain_logit(analysis.links, members)],
                "usage": [analysis.idiomatic[own].mean()],
                "surprisal": [slope, slope < 0, bits[0], bits[-1], bits.mean(), expected[0], expected[-1]],
                "form": [*shape, *np.exp(analysis.categories[own]).mean(0)],
            }
            yield number, members, features


def rescored(rows, kinds, labels, groups):
    inputs = np.array([[value for kind in kinds for value in features[kind]] for *_, features in rows], dtype=float)
    trust, said = np.append(10.0, np.ones(inputs.shape[1] - 1)), np.zeros(len(rows))
    for test in folds(groups, 5, 0):
        fitted = fit_regression(inputs[~test], trust, labels[~test], np.array(groups)[~test].tolist(), 0)
        said[test] = fitted.probabilities(inputs[test])
    return said


def link_scores(sentences, rows, said, threshold):
    chosen = [[] for _ in sentences]
    for index in np.argsort(-said)[: (said >= threshold).sum()]:
        number, members, _ = rows[index]
        if all(set(members).isdisjoint(other) for other in chosen[number]):
            chosen[number].append(members)
    return np.array([link_counts(each.positives, own) for each, own in zip(sentences, chosen, strict=True)])


def f1(counts):
    return 100 * Counts(*counts.sum(0)).f1


def finding(sentences):
    def candidates(_, analysis):
        return sorted({each for least in (0.1, 0.2, 0.4, 0.6, 0.8) for each in chains(analysis.links, least)})

    rows = list(evidence(sentences, candidates))
    labels = np.array([members in sentences[number].positives for number, members, _ in rows])
    print("| Finding, with | AUC | Link F1 | Gain |\n|---|---|---|---|")
    plain = None
    for more in SYSTEMS:
        said = rescored(rows, ("find", *more), labels, [number for number, *_ in rows])
        counts = max((link_scores(sentences, rows, said, least / 20) for least in range(3, 11)), key=f1)
        plain = counts if plain is None else plain
        gain = bootstrap(lambda drawn, a=counts, b=plain: f1(a[drawn]) - f1(b[drawn]), range(len(counts)))
        print(f"| {' and '.join(more) or 'nothing more'} | {auc(labels, said):.3f} | {f1(counts):.1f} | {gain:+.1f} |")


def usage(parts):
    sentences = [each for part in parts.values() for each in part]
    source = np.repeat(list(parts), [len(part) for part in parts.values()])
    rows = list(evidence(sentences, lambda sentence, _: [sentence.expressions[0].members]))
    labels = np.array([each.expressions[0].idiomatic for each in sentences], dtype=bool)
    print("\n| Usage, with | " + " | ".join(f"{name}: macro F1, calibration error" for name in parts) + " |")
    for more in SYSTEMS:
        said = rescored(rows, ("usage", *more), labels, [each.expressions[0].lemma for each in sentences])
        pairs = [(labels[source == name], said[source == name]) for name in parts]
        cells = (f"{100 * macro_f1(real, own > 0.5):.1f}, {calibration_error(real, own):.3f}" for real, own in pairs)
        print(f"| {' and '.join(more) or 'nothing more'} | {' | '.join(cells)} |")


if __name__ == "__main__":
    finding(corpora.fully_annotated()["dev"])
    usage(
        {"MAGPIE": random.Random(0).sample(corpora.magpie()["dev"], 800), "SemEval": corpora.semeval_training()["dev"]}
    )
