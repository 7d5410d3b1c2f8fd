"""Rebuild the shipped judge, and score it out of sample. Needs Webster's phrases from Debian's `miscfiles`.

PHRASEME_DATA=... python recipes/judge.py /usr/share/dict/web2a.gz
"""

import logging
import sys

import model_labelled
import numpy as np

from phraseme.engine.stored import CARD, shipped_folder
from phraseme.evaluation.bootstrap import bootstrap
from phraseme.evaluation.classification import auc, calibration_error, macro_f1
from phraseme.evaluation.datasets import fetch
from phraseme.identification.lexicon import entry_keys
from phraseme.lexicalisation.candidates import multi_word_senses, open_wordnet
from phraseme.lexicalisation.dictionaries import Dictionaries
from phraseme.lexicalisation.evidence import Settings
from phraseme.lexicalisation.judge import NAMES, VIEWS, Judge, fit_variant, seen_as
from phraseme.lexicalisation.prior import RESEMBLANCES, fit_prior
from phraseme.lexicalisation.regression import folds
from phraseme.options import GPT2
from phraseme.studies.lexicalisation import protocol

SETTINGS = Settings("sentence-transformers/all-MiniLM-L6-v2", GPT2, "en", "HuggingFaceTB/SmolLM2-135M")
REPEATS, FOLDS, REPLICATES = 5, 10, 100


def distant_supervision(judge, dictionaries, labelled):
    """Every lemma of the labelled sample is left out, so the prior may be used in all of its folds."""
    banned = {tuple(entry_keys(each.expression)) for each in labelled}
    senses = multi_word_senses(open_wordnet(fetch("oewn")))
    pool = [s.candidate for s in senses if not s.set_aside and tuple(entry_keys(s.candidate.expression)) not in banned]
    # Each sense is seen whole, and once more with its hypernym or its whole description hidden.
    pool += [seen_as(each, VIEWS[1 + index % 2]) for index, each in enumerate(pool)]
    listed = np.array([dictionaries.listing(each.expression) for each in pool])
    grades = model_labelled.headwords()
    current = np.array([grades.get(each.expression.lower(), np.nan) for each in pool])
    prior, score = fit_prior(judge.witnesses.gather(pool), listed, current, seed=0)
    print(f"Prior: {len(pool) // 2:,} senses, mean AUC {score:.3f} on held-out lemmas")
    return prior


def predictions(inputs, labels, candidates, train, test):
    regression = fit_variant(inputs[train], labels[train], [candidates[row] for row in train], seed=0)
    return regression.probabilities(inputs[test])


def score(name, inputs, labels, candidates):
    lemmas = [each.expression.lower() for each in candidates]
    said = np.zeros((REPEATS, len(labels)))
    for repeat in range(REPEATS):
        for test in folds(lemmas, FOLDS, repeat):
            said[repeat, test] = predictions(inputs, labels, candidates, np.flatnonzero(~test), test)
    f1 = bootstrap(lambda rows: np.mean([macro_f1(labels[rows], each[rows] >= 0.5) for each in said]), lemmas)
    area = bootstrap(lambda rows: np.mean([auc(labels[rows], each[rows]) for each in said]), lemmas)
    error = np.mean([calibration_error(labels, each) for each in said])
    matrices = []
    for seed in range(REPLICATES):
        drawn = protocol.draw(labels, seed)
        decisions = predictions(inputs, labels, candidates, drawn, slice(None)) >= 0.5
        matrices.append(protocol.confusions(labels, decisions, drawn)[0])
    lexicalised, other = np.mean([(matrix.f1, matrix.flipped.f1) for matrix in matrices], 0)
    print(f"| {name} | {f1:.3f} | {area:.3f} | {error:.3f} | {lexicalised:.2f} / {other:.2f} |", flush=True)


def main(webster):
    candidates, labels = protocol.sample()
    labels, dictionaries, judge = np.array(labels), Dictionaries(["moby", webster]), Judge(SETTINGS, None)
    judge.prior = distant_supervision(judge, dictionaries, candidates)
    variants = judge.variants(candidates, dictionaries)
    for name, inputs in variants.items():
        judge.regressions[name] = fit_variant(inputs, labels, candidates, seed=0)
    folder = shipped_folder("judge")
    judge.save(folder, (folder / CARD).read_text())

    print("| Given | Macro F1 | AUC | Calibration error | .632 F1 |\n|---|---|---|---|---|")
    for name, inputs in variants.items():
        score(name, inputs, labels, candidates)
    for name, source, kept in [
        ("hypernym, without the prior", "hypernym", set(NAMES) - set(RESEMBLANCES)),
        ("the lookup alone", "bare+dictionary", {"dictionary"}),
        ("nothing: always lexicalised", "bare", set()),
    ]:
        score(name, np.where([each in kept for each in NAMES], variants[source], np.nan), labels, candidates)


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("phraseme").setLevel(logging.INFO)
    main(sys.argv[1])
