"""The whole study, in the order of its report."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from phraseme._version import __version__
from phraseme.errors import InputError
from phraseme.evaluation.bootstrap import Estimate
from phraseme.evaluation.classification import Confusion
from phraseme.evaluation.datasets import fetch
from phraseme.formats import delimited
from phraseme.formats.files import read_lines
from phraseme.lexicalisation.candidates import Listed, installed_wordnet, multi_word_senses, open_wordnet
from phraseme.lexicalisation.cross_encoder import EPOCHS, TOKENS
from phraseme.options import PAPER_ENCODER, LexicalisationStudyOptions
from phraseme.report.study import BLUE, GREY, Report
from phraseme.studies.lexicalisation import protocol
from phraseme.studies.lexicalisation.replicates import Runs

log = logging.getLogger(__name__)

_SCORES: dict[str, Callable[[Confusion], float]] = {
    "Lexicalised, P": lambda matrix: matrix.precision,
    "Lexicalised, R": lambda matrix: matrix.recall,
    "Lexicalised, F1": lambda matrix: matrix.f1,
    "Not lexicalised, P": lambda matrix: matrix.flipped.precision,
    "Not lexicalised, R": lambda matrix: matrix.flipped.recall,
    "Not lexicalised, F1": lambda matrix: matrix.flipped.f1,
}
_PAPER = {
    "Cross-encoder": ((0.78, 0.78, 0.78, 0.63, 0.62, 0.62), (190.9, 54.5, 52.3, 89.3)),
    "Majority": ((0.63, 1.0, 0.77, None, 0.0, None), (243.0, 144.0, 0.0, 0.0)),
    "Random": ((0.50, 0.63, 0.55, 0.49, 0.36, 0.41), (121.4, 124.0, 71.9, 69.7)),
}


def run(folder: Path, options: LexicalisationStudyOptions) -> Path:
    candidates, labels = protocol.sample()
    senses = _senses(options)
    runs = Runs(folder, options, candidates, labels)
    lengths = runs.lengths()
    pool = senses and runs.pool(
        Path(options.wordnet or "oewn").name.replace(":", "-"), [s.candidate for s in senses if not s.set_aside]
    )
    replicates = runs.replicates()
    if not replicates:
        raise InputError("holds no finished replicate. Run the study without --report-only.", folder)

    report = Report("Lexicalised expressions in WordNet: a reproduction", folder)
    report.sign(
        f"model:{options.model}|replicates:{len(replicates)}|warmup:{options.warmup}|seed:{options.seed}|version:{__version__}"
    )
    report.results |= {
        "replicates": len(replicates),
        "median_seconds": float(np.median([r["seconds"] for r in replicates])),
    }
    report.say(
        "This redoes Maziarz, Grabowski, Piotrowski, Rudnicka and Piasecki, “Lexicalised and Non-lexicalized "
        f"Multi-word Expressions in WordNet: a Cross-encoder Approach”, on their {len(labels)} items, of which "
        f"{sum(labels)} are lexicalised. The encoder is {options.model}"
        + ("" if options.model == PAPER_ENCODER else f", where the paper has {PAPER_ENCODER}")
        + f". There are {len(replicates)} replicates; the paper has 100. Brackets hold the middle 95% of them."
    )
    report.say(
        f"As in the paper: {TOKENS} tokens and {EPOCHS} epochs. From sentence-transformers' defaults: AdamW at 2e-5, "
        "weight decay 0.01, gradients clipped at 1, a linear schedule. The paper names no batch size; ours is 16. The "
        "library's default warm-up of 10,000 steps would outlast the 124 steps of training; ours is "
        f"{options.warmup:.0%} of them. For speed, word embeddings are frozen, and products are in bfloat16 where the "
        "hardware has it."
    )
    _efficiency(report, labels, replicates, options.seed)
    _memory(report, labels, replicates)
    _figures(report, lengths, replicates)
    _pool(report, senses, pool or None)
    return report.save()


def _senses(options: LexicalisationStudyOptions) -> list[Listed]:
    if options.wordnet:
        is_file = Path(options.wordnet).exists()
        return multi_word_senses(open_wordnet(Path(options.wordnet)) if is_file else installed_wordnet(options.wordnet))
    try:
        return multi_word_senses(open_wordnet(fetch("oewn")))
    except InputError as error:
        log.warning("The pool is left out: %s Or name a wordnet with --wordnet.", error)
        return []


def _spread(values: Sequence[float]) -> Estimate:
    return Estimate(float(np.mean(values)), *map(float, np.percentile(values, [2.5, 97.5])))


def _efficiency(report: Report, labels: list[bool], replicates: list[dict[str, Any]], seed: int) -> None:
    chance = np.random.default_rng(seed)
    decide: dict[str, Callable[[dict[str, Any]], Any]] = {
        "Cross-encoder": lambda replicate: replicate["decisions"],
        "Majority": lambda _: np.ones(len(labels)),
        "Random": lambda _: chance.random(len(labels)) < 0.5,
    }
    both = {
        name: [protocol.confusions(labels, rule(r), r["drawn"]) for r in replicates] for name, rule in decide.items()
    }
    report.heading("Efficiency")
    for side, key, caption in ((0, "table3", "Table 3. The .632 scores"), (1, "out_of_bag", "Out of bag alone")):
        rows, tests = [], []
        for place, (name, score) in enumerate(_SCORES.items()):
            values = {system: np.array([score(pair[side]) for pair in pairs]) for system, pairs in both.items()}
            columns = [(_spread(values[s].tolist()), _PAPER[s][0][place])[: 2 - side] for s in values]
            rows.append((name, *(cell for column in columns for cell in column)))
            losses = [int((values["Cross-encoder"] <= values[rival]).sum()) for rival in ("Majority", "Random")]
            tests.append((name, *((lost + 1) / (len(replicates) + 1) for lost in losses)))
        header = [title for system in both for title in (system, f"{system}, paper")[: 2 - side]]
        report.table(key, caption, ["", *header], rows, digits=2)
        report.table(
            f"{key}_p",
            "One-tailed p that the cross-encoder is no better than",
            ["", "Majority", "Random"],
            tests,
            digits=3,
        )
    report.say(
        "p is the number of replicates in which the baseline does as well, plus one, over the number of replicates, "
        f"plus one. So {len(replicates)} replicates can show no p below {1 / (len(replicates) + 1):.3f}. The .632 "
        "scores take 36.8% from items that the model was trained on, and so reward memory; the out-of-bag scores do "
        "not."
    )
    matrices = []
    for system, pairs in both.items():
        matrices += [
            (system, *np.mean([pair[0] for pair in pairs], 0).tolist()),
            (f"{system}, paper", *_PAPER[system][1]),
        ]
    header = ["", "Lexicalised, called so", "Not, called lexicalised", "Lexicalised, called not", "Not, called so"]
    report.table("matrices", "Table 3. The mean .632 confusion matrices", header, matrices)
    report.say(
        "The paper's matrix for the random baseline looks transposed: its predictions, not its classes, sum to about "
        "243 and 144. That swaps its precision and recall."
    )


def _memory(report: Report, labels: list[bool], replicates: list[dict[str, Any]]) -> None:
    right = [(np.array(r["decisions"]) == labels, protocol.out_of_bag(len(labels), r["drawn"])) for r in replicates]
    held_out, seen = (_spread([hits[bag == side].mean() for hits, bag in right]) for side in (True, False))
    both, _, _, neither = _PAPER["Cross-encoder"][1]
    theirs = (both + neither) / len(labels)
    rows = [
        ("Out of bag", held_out, None),
        ("On the items trained on", seen, None),
        (".632", 0.632 * held_out.value + 0.368 * seen.value, theirs),
    ]
    report.table("accuracy", "Where the .632 accuracy comes from", ["", "Ours", "Paper"], rows, digits=2)
    report.say(
        "The paper gives only the mixture. A model as good as ours out of bag would have its score with an accuracy of "
        f"{(theirs - 0.632 * held_out.value) / 0.368:.2f} on the items trained on. So a gap between our .632 scores "
        "and the paper's may mean no more than a closer or looser fit to the training set, which hangs on the encoder, "
        "the batch size and the warm-up."
    )


def _figures(report: Report, lengths: list[int], replicates: list[dict[str, Any]]) -> None:
    report.heading("Lengths and epochs")
    if lengths:
        rows = [("95th percentile", round(float(np.percentile(lengths, 95))), 41), ("Longest", max(lengths), 81)]
        report.table("lengths", "Descriptions, in tokens", ["", "Ours", "Paper"], rows)
        with report.figure(
            "figure1", "Figure 1. Lengths of hypernym and definition together", "Tokens", "Items"
        ) as axes:
            axes.hist(lengths, range(0, max(lengths) + 3, 3), color=BLUE)
            axes.axvline(TOKENS, color=GREY, linestyle="--", label=f"Cut at {TOKENS}")
    accuracies = 100 * np.array([replicate["accuracies"] for replicate in replicates])
    gains = np.diff(accuracies)
    best = Counter(accuracies[:, 1:].argmax(1).tolist())
    epochs = [
        (f"Epoch {n + 1}", _spread(accuracies[:, n + 1].tolist()), _spread(gains[:, n].tolist()), best[n])
        for n in range(EPOCHS)
    ]
    report.table("epochs", "Out-of-bag accuracy, %", ["", "Accuracy", "Gain", "Replicates in which it is best"], epochs)
    report.say("The paper found that the fourth epoch was almost always the best.")
    caption = "Figure 2. Out-of-bag accuracy gained in each epoch, a line for each replicate"
    with report.figure("figure2", caption, "Epoch", "Gain (points)") as axes:
        axes.plot(range(1, EPOCHS + 1), gains.T, color=GREY, alpha=0.35, linewidth=0.8)
        axes.plot(range(1, EPOCHS + 1), gains.mean(0), "o-", color=BLUE, label="Mean")
        axes.axhline(0, color="black", linewidth=0.6)
        axes.set_xticks(range(1, EPOCHS + 1))


def _pool(report: Report, senses: list[Listed], applied: dict[str, Any] | None) -> None:
    report.heading("The pool")
    if not senses:
        report.say("No wordnet was at hand. Name one with --wordnet.")
        return
    kept = [each for each in senses if not each.set_aside]
    by_pos = Counter(each.sense.pos.replace("s", "a") for each in kept)
    paper = {"Nouns": ("n", 33713), "Verbs": ("v", 4389), "Adjectives": ("a", 540), "Adverbs": ("r", 764)}
    rows: list[tuple[Any, ...]] = [(name, by_pos[pos], count) for name, (pos, count) in paper.items()]
    rows += [
        ("All", len(kept), 39406),
        ("Lexicalised, by the model trained on all items", applied and applied["lexicalised"], 25500),
    ]
    report.table("table1", "Table 1. Senses with a space that pass the filter", ["", "Ours", "Paper"], rows)
    reasons = Counter(each.set_aside for each in senses if each.set_aside)
    report.table("set_aside", "Set aside", ["", "Senses"], reasons.most_common())
    report.say(
        "The paper's pool is from Princeton WordNet with enWordNet's additions, and ours from the wordnet given, so "
        "they cannot be the same. A proper name is here an instance, or a lemma whose words all have capitals."
    )
    try:
        path = fetch("lexicalisation-pool")
    except InputError:
        return
    theirs = set(delimited.read(read_lines(path, "cp1250"), str(path), "tsv", ()).strings("lemma"))
    ours, known = ({each.candidate.expression for each in part} for part in (kept, senses))
    overlap = [
        ("In both pools", len(ours & theirs)),
        ("Only in ours", len(ours - theirs)),
        ("Only in theirs: set aside by our filter", len(theirs & known - ours)),
        ("Only in theirs: not in this wordnet", len(theirs - known)),
    ]
    report.table("overlap", "Against the authors' own list", ["", "Lemmas"], overlap)
