"""Refit the weights of `discover`'s score, and print what each signal adds. About ten minutes on two cores.

PHRASEME_DATA=... python recipes/ranking.py /usr/share/dict/web2a.gz

The corpus is the addresses before those that `benchmarks/discovery.py` scores. A type is good if Moby, Webster's
phrases, MAGPIE or the annotated corpora have it as something other than a name. The Wiktionary lists are never read.
"""

import json
import sys
from pathlib import Path

import corpora
import numpy as np
import polars as pl

from phraseme.api.discover import inventory
from phraseme.discovery import ranking
from phraseme.discovery.keys import Keys
from phraseme.engine.calibration import fit_logistic
from phraseme.evaluation.classification import auc
from phraseme.formats.files import read_lines
from phraseme.lexicalisation.regression import folds
from phraseme.options import DiscoverOptions

WEIGHTS = Path(ranking.__file__).parents[1] / "data" / "ranking.json"
HELD_BACK, WORDS = 300_000, 400_000


def addresses():
    kept, words = [], 0
    for line in reversed(list(read_lines(corpora.DATA / "sotu/sotu.txt.xz"))):
        if HELD_BACK <= words < HELD_BACK + WORDS:
            kept.append(line)
        words += len(line.split())
    return kept[::-1]


def good_keys(webster):
    entries = [*read_lines(corpora.DATA / "moby/COMPOUND.TXT", "mac-roman"), *read_lines(webster)]
    entries += [line.split("\t")[0] for line in read_lines(corpora.DATA / "magpie/idiom_split.tsv")]
    for part in [*corpora.fully_annotated().values(), *corpora.parseme().values()]:
        for sentence in part:
            own = [each for each in sentence.expressions if each.category != "name"]
            entries += [" ".join(sentence.forms[member] for member in each.members).lower() for each in own]
    return Keys().of_entries(entry.strip() for entry in entries if entry.islower())


def fitted(features, good):
    mean, spread = np.nanmean(features, 0), np.nanstd(features, 0) + 1e-9
    *weights, intercept = fit_logistic(np.nan_to_num(features - mean) / spread, good, penalty=3.0)
    return np.array(weights) / spread, mean, intercept


def measured(types, signals):
    return types.select(**{name: ranking.ALL_FEATURES[name] for own in signals.values() for name in own})


def cross_validated(types, signals, good):
    features, scores = measured(types, signals).to_numpy(), np.zeros(len(good))
    for test in folds(types["key"].to_list(), 5, 0):
        weights, mean, intercept = fitted(features[~test], good[~test])
        scores[test] = np.nan_to_num(features[test] - mean) @ weights + intercept
    return f"{good[np.argsort(-scores)[:500]].mean():.3f} | {auc(good, scores):.3f}"


def main(webster):
    corpus, wanted, signals = addresses(), list(good_keys(webster)), {}
    runs = {"shortlist": {"counts_only": True, "top": 0}, "counts": {"counts_only": True, "top": 6000}, "models": {}}
    for step, options in runs.items():
        types, _ = inventory(corpus, DiscoverOptions(**options))
        good = types.select(pl.col("key").is_in(wanted)).to_series().to_numpy()
        signals |= ranking.FEATURES[step]
        features = measured(types, signals)
        weights, mean, intercept = fitted(features.to_numpy(), good)
        own = {name: [round(w, 4), round(m, 4)] for name, w, m in zip(features.columns, weights, mean, strict=True)}
        stored = json.loads(WEIGHTS.read_text()) | {step: {"intercept": [round(intercept, 4), 0], **own}}
        WEIGHTS.write_text("{\n" + ",\n".join(f'"{name}": {json.dumps(w)}' for name, w in stored.items()) + "\n}\n")
        ranking.weights.cache_clear()
        print(f"\n{step}: {len(good):,} types, {good.mean():.3f} good\n| Signals | Good in the top 500 | AUC |")
        for count, name in enumerate(signals, 1):
            print(f"| up to {name} | {cross_validated(types, dict(list(signals.items())[:count]), good)} |")
        for name in signals:
            others = {other: own for other, own in signals.items() if other != name}
            print(f"| all but {name} | {cross_validated(types, others, good)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
