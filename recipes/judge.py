"""Rebuild the shipped judge, and score it out of sample. Needs Webster's phrases from Debian's `miscfiles`.

PHRASEME_DATA=... python recipes/judge.py /usr/share/dict/web2a.gz
"""

import logging
import sys
from itertools import pairwise

import corpora
import model_labelled
import numpy as np

from phraseme.engine.stored import CARD, shipped_folder
from phraseme.evaluation.bootstrap import bootstrap
from phraseme.evaluation.classification import auc, calibration_error, macro_f1
from phraseme.evaluation.datasets import fetch
from phraseme.identification.lexicon import entry_keys
from phraseme.lexicalisation.candidates import Candidate, multi_word_senses, open_wordnet
from phraseme.lexicalisation.dictionaries import Dictionaries
from phraseme.lexicalisation.evidence import Settings
from phraseme.lexicalisation.judge import NAMES, VIEWS, Judge, fit_variant, seen_as
from phraseme.lexicalisation.prior import RESEMBLANCES, fit_prior
from phraseme.lexicalisation.regression import folds
from phraseme.options import GPT2
from phraseme.studies.lexicalisation import protocol

SETTINGS = Settings("sentence-transformers/all-MiniLM-L6-v2", GPT2, "en", "HuggingFaceTB/SmolLM2-135M")
REPEATS, FOLDS, REPLICATES = 5, 10, 100


def plain_phrases(dictionaries, known):
    """Adjective or noun, then noun, that DiMSUM leaves unmarked and no list has. A wordnet holds few so plain."""
    phrases = set()
    for text in corpora.read("dimsum/dimsum16.train", "dimsum"):
        marked = {member for each in text.expressions for member in each.members}
        for place, (first, last) in enumerate(pairwise(text.words)):
            is_phrase = first.tag in ("ADJ", "NOUN") and last.tag == "NOUN" and (first.form + last.form).isalpha()
            if is_phrase and marked.isdisjoint((place, place + 1)):
                phrases.add(f"{first.form} {last.lemma}".lower())
    return [each for each in sorted(phrases) if tuple(entry_keys(each)) not in known and not dictionaries.hits(each)]


def distant_supervision(judge, dictionaries, labelled):
    """Every lemma of the labelled sample is left out, so the prior may be used in all of its folds."""
    banned = {tuple(entry_keys(each.expression)) for each in labelled}
    senses = multi_word_senses(open_wordnet(fetch("oewn")))
    pool = [s.candidate for s in senses if not s.set_aside and tuple(entry_keys(s.candidate.expression)) not in banned]
    # Each sense is seen whole, and once more with its hypernym or its whole description hidden.
    pool += [seen_as(each, VIEWS[1 + index % 2]) for index, each in enumerate(pool)]
    count = len(pool) // 2
    plain = plain_phrases(dictionaries, banned | {tuple(entry_keys(each.candidate.expression)) for each in senses})
    trained, tested = [each for place, each in enumerate(plain) if place % 8], plain[::8]
    pool += map(Candidate, trained)
    listed = np.array([dictionaries.listing(each.expression) for each in pool])
    grades = model_labelled.headwords() | dict.fromkeys(trained[::3], 0.0)
    current = np.array([grades.get(each.expression.lower(), np.nan) for each in pool])
    prior, score = fit_prior(judge.witnesses.gather(pool), listed, current, seed=0)
    print(f"Prior: {count:,} senses and {len(trained):,} plain phrases, mean AUC {score:.3f} on held-out lemmas")
    return prior, tested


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
    judge.prior, plain = distant_supervision(judge, dictionaries, candidates)
    variants = judge.variants(candidates, dictionaries)
    for name, inputs in variants.items():
        judge.regressions[name] = fit_variant(inputs, labels, candidates, seed=0)
    folder = shipped_folder("judge")
    judge.save(folder, (folder / CARD).read_text())

    accepted = [each.lexicalised >= 0.5 for each in judge.judge(map(Candidate, plain), None)]
    print(f"Called lexicalised, of {len(plain)} held-out plain phrases: {np.mean(accepted):.0%}")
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
