"""The shipped tagger on its test sets, with trivial baselines and 95% intervals. Needs PHRASEME_DATA."""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

import phraseme
from phraseme.api.train import train_tagger
from phraseme.evaluation.bootstrap import bootstrap, f1_estimate, mean_estimate
from phraseme.evaluation.classification import calibration_error, macro_f1
from phraseme.evaluation.identification import link_counts, total
from phraseme.identification.lexicon import shipped
from phraseme.identification.tagger import load_tagger
from phraseme.options import TrainTaggerOptions
from phraseme.text.inflection import wordlist
from phraseme.text.spacing import join_words

sys.path.insert(0, str(Path(__file__).parents[1] / "recipes"))
import corpora

WORDNET = {"lexicon": [name for names in wordlist()["expressions"].values() for name in names], "longest": True}


def find(texts, **options):
    return [text.expressions for text in phraseme.iter_find(texts, slope=False, **options)]


def members(expressions):
    return [each.members for each in expressions]


def row(name, count, ours, baseline):
    print(f"| {name} | {count:,} | {ours.times(100):.1f} | {100 * baseline:.1f} |", flush=True)


def calibration(name, column, labels, said):
    error = 100 * calibration_error(labels, said)
    print(f"| {name}, calibration error of `{column}` | {len(labels):,} | {error:.1f} | |", flush=True)


def dimsum():
    texts = corpora.read("dimsum/dimsum16.test", "dimsum")
    bare = [replace(text, words=tuple(word._replace(tag=None, lemma=None) for word in text.words)) for text in texts]
    found, looked_up = find(bare), find(bare, **WORDNET)
    for name, source, gapped in [
        ("DiMSUM test, link F1", None, False),
        *((f"DiMSUM test, {source}", source, False) for source in ("tweebank", "trustpilot", "ted")),
        ("DiMSUM test, links across a gap", None, True),
    ]:
        ours, theirs = (
            [
                link_counts(members(text.expressions), members(own), gapped)
                for text, own in zip(texts, side, strict=True)
                if source in (None, corpora.source_of(text))
            ]
            for side in (found, looked_up)
        )
        row(name, total(ours).gold, f1_estimate(ours), total(theirs).f1)
    pairs = [
        (e.members in members(t.expressions), e.confidence) for t, own in zip(texts, found, strict=True) for e in own
    ]
    calibration("DiMSUM test", "confidence", *zip(*pairs, strict=True))


def parseme():
    sentences = [each for each in corpora.parseme()["test"] if each.expressions]
    texts = [phraseme.Text(0, *join_words(each.forms), (range(len(each.forms)),)) for each in sentences]
    ours, theirs = (
        [gold in members(own) for each, own in zip(sentences, side, strict=True) for gold in each.positives]
        for side in (find(texts), find(texts, **WORDNET))
    )
    row(
        "PARSEME English, held out: recall of exact members",
        len(ours),
        mean_estimate(ours, range(len(ours))),
        np.mean(theirs),
    )


def hit(gold, found):
    """One found expression has at least two, and more than half, of the idiom's words, and at most two others."""
    return any(
        len(shared := set(gold) & set(each.members)) >= max(2, len(gold) // 2 + 1)
        and len(each.members) - len(shared) <= 2
        for each in found
    )


def magpie(sentences):
    figurative = [each for each in sentences if each.positives]
    raw = [join_words(each.forms)[0] for each in figurative]
    texts = list(phraseme.iter_find(raw, slope=False))
    hits = []
    for each, text, looked_up in zip(figurative, texts, find(raw, **WORDNET), strict=True):
        starts = {join_words(each.forms)[1][member].start for member in each.positives[0]}
        gold = [index for index, word in enumerate(text.words) if word.start in starts]
        hits.append((hit(gold, text.expressions), hit(gold, looked_up), each.expressions[0].lemma))
    for name, wanted in (("all", (True, False)), ("in the word list", (True,)), ("not in it", (False,))):
        ours, theirs, idioms = zip(
            *(each for each in hits if bool(shipped().entries_of(each[2])) in wanted), strict=True
        )
        row(
            f"MAGPIE test idioms, figurative uses found: {name}",
            len(ours),
            mean_estimate(ours, idioms),
            np.mean(theirs),
        )


def usage(name, sentences, model=None):
    texts = [phraseme.Text(0, *join_words(s.forms), (range(len(s.forms)),), s.expressions) for s in sentences]
    said = np.array([text.expressions[0].idiomatic for text in phraseme.iter_usage(texts, model=model)])
    labels = np.array([each.expressions[0].idiomatic for each in sentences], dtype=bool)
    types = [each.expressions[0].lemma for each in sentences]
    score = bootstrap(lambda rows: macro_f1(labels[rows], said[rows] > 0.5), types)
    row(f"{name}, usage macro F1", len(labels), score, macro_f1(labels, np.full(len(labels), labels.mean() > 0.5)))
    calibration(name, "idiomatic", labels, said)


def one_shot():
    """As `phraseme train usage --start shipped` on the task's English one-shot rows, with default settings."""
    rows = pl.read_csv(corpora.DATA / "semeval2022/train_one_shot.csv", infer_schema=False)
    with tempfile.TemporaryDirectory() as folder:
        rows.filter(Language="EN").write_csv(table := Path(folder, "rows.csv"))
        train_tagger("usage", [table], Path(folder, "model"), TrainTaggerOptions(start="shipped"))
        usage("SemEval English dev, one-shot", corpora.semeval("dev"), Path(folder, "model"))


if __name__ == "__main__":
    print(f"{load_tagger().identity}\n\n| Test, % | Items | phraseme | Baseline |\n|---|---|---|---|")
    dimsum()
    parseme()
    usage("SemEval English dev", corpora.semeval("dev"))
    one_shot()
    test = corpora.magpie()["test"]
    magpie(test)
    usage("MAGPIE test idioms", test)
